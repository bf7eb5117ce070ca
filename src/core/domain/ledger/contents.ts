// What the ledger knows of a state's contents, by which it notices a write that was not planlock's.
import * as z from "zod";
import { Inventories, Inventory, ObjectChange } from "../plan/inventory.js";
import { AtStake } from "../plan/made-changes.js";
import { Lease, StoredState, Time } from "./references.js";

/** A job's reading of a state. `sequence` and `at` are the ledger's and the clock's from before it. */
export const Sighting = z.object({ inventories: Inventories, sequence: z.number(), at: Time });
export type Sighting = z.infer<typeof Sighting>;

/** A change to a state that no apply of planlock's accounts for, made between `from` and `to`. */
export const StateWrite = z.object({
  /** `unsure` follows an apply whose result planlock could not read, and `restored` brings back a state that it knew. */
  kind: z.enum(["outside", "unsure", "restored"]),
  changes: z.array(ObjectChange),
  /** The key of the earlier digests is gone, so `changes` lacks the objects that were edited. */
  partly: z.literal(true).optional(),
  leaves: z.enum(["emptied", "replaced"]).optional(),
  from: Time,
  to: Time,
  /** Of the ledger's step that found it. */
  sequence: z.number(),
  /** Who asked for a restore by command, who approved it, and why. */
  by: z.string().optional(),
  approver: z.string().optional(),
  reason: z.string().optional(),
});
export type StateWrite = z.infer<typeof StateWrite>;

/** A state that somebody may put back. `digest` is that of its contents. */
const Backup = z.object({
  digest: z.string(),
  lineage: z.string(),
  serial: z.number(),
  at: Time,
  stored: StoredState.optional(),
});
export type Backup = z.infer<typeof Backup>;

/** A request to put the state in `source`, with the contents `target`, in the place of the one with the contents `over`. */
export const Restore = z.object({
  id: z.string(),
  by: z.string(),
  at: Time,
  source: StoredState,
  target: z.string(),
  over: z.string(),
});
export type Restore = z.infer<typeof Restore>;

const AskedRestore = Restore.extend({
  running: Lease.extend({ approver: z.string(), reason: z.string() }).optional(),
});

export const Contents = z.object({
  stack: z.string(),
  inventory: Inventory,
  /** `digestOfContents` of the inventory, by which a plan is known to be from before a write. */
  digest: z.string(),
  /** The workflow that has the stack, where there are several. */
  scope: z.string().optional(),
  /** When the state was last known to match the inventory. */
  at: Time,
  /** A job that had seen only an earlier step of the ledger may have read an earlier state. */
  sequence: z.number(),
  /** Set from an apply's claim until the state is read again: short hashes of the resources that it may add and drop. */
  pending: AtStake.optional(),
  /** The latest, oldest first. */
  backups: z.array(Backup).optional(),
  /** The latest writes since planlock's last apply, unless somebody has accepted them. `topic` names their issue. */
  writes: z.array(StateWrite).optional(),
  topic: z.string().optional(),
  /** No apply runs until a maintainer accepts the state, or it is restored. */
  blocked: StateWrite.shape.leaves,
  /** What a blocked state held before. */
  lost: Inventory.optional(),
  restore: AskedRestore.optional(),
  /** A restore whose job died, and whose block was lifted by `accept`. The next reading tells whether it had pushed. */
  cutShort: AskedRestore.optional(),
  /** The id of the last restore that was carried out. */
  restored: z.string().optional(),
});
export type Contents = z.infer<typeof Contents>;

export const blockOf = (contents: Contents | undefined) =>
  contents?.restore?.running ? "restoring" : contents?.blocked;

export const outsideWritesIn = (contents: Contents | undefined): StateWrite[] =>
  contents?.writes?.filter(({ kind }) => kind === "outside") ?? [];

/** What a state's record loses once its writes are accepted, or undone. */
export const DEALT_WITH = { writes: undefined, topic: undefined, blocked: undefined, lost: undefined };

/** Stands for the contents of a state that a rebuilt ledger knows only to be blocked. */
export const UNREAD: Inventory = { lineage: "", serial: 0, key: "", lines: "" };

/** As the marker of an issue keeps it, for a lost ledger. */
export const BlockedState = z.object({
  key: z.string(),
  stack: z.string(),
  topic: z.string(),
  blocked: StateWrite.shape.leaves.unwrap(),
});
export type BlockedState = z.infer<typeof BlockedState>;
