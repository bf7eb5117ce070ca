import * as z from "zod";
import { Problem } from "../problem.js";
import { UserError } from "../user-error.js";
import { Attempt, Outcome, Pull } from "./change.js";
import { KnownDrift, Stats } from "./drift-state.js";
import { HolderText, Job, StoredFile, Time } from "./references.js";

const LEDGER_FORMAT = 1;

/** Stands in for the inputs digest of a stack that a tree does not have. */
export const ABSENT = "absent";

const Override = z.object({ by: z.string(), reason: z.string(), at: Time });
export type Override = z.infer<typeof Override>;

const Dirty = z.object({
  /** The tree of the latest apply, from which a stack that no branch has can still be destroyed. */
  head: z.string(),
  base: z.string(),
  baseRef: z.string(),
  /** Short hashes of the addresses that its applies set out to change. */
  touched: z.array(z.string()),
  /** The last commit of the base at which the stack was clean. */
  good: z.string().optional(),
  /** The plans whose applies have begun since, unless there were too many to keep. */
  applied: z.array(StoredFile).optional(),
  rolledBack: Time.optional(),
  /** The inputs digest that the state is known to match. */
  matches: z.string().optional(),
});
export type Dirty = z.infer<typeof Dirty>;

const Claim = Attempt.extend({ id: z.string(), holder: HolderText, inputs: z.string() });
export type Claim = z.infer<typeof Claim>;

const Lock = z.object({
  holder: HolderText,
  stack: z.string(),
  since: Time,
  dirty: Dirty.optional(),
  claim: Claim.optional(),
});
export type Lock = z.infer<typeof Lock>;

/** Stack names by lock key. */
const Wants = z.record(z.string(), z.string());
export type Wants = z.infer<typeof Wants>;

const Waiter = z.object({ holder: HolderText, wants: Wants, since: Time });
export type Waiter = z.infer<typeof Waiter>;

/** An `errored.tfstate`: what an apply did and could not write to the backend. */
const Unsaved = z.object({ lineage: z.string(), serial: z.number(), stored: StoredFile.optional() });
export type Unsaved = z.infer<typeof Unsaved>;

const State = z.object({
  applies: z.number(),
  identity: z.string().optional(),
  lastGood: z.string().optional(),
  /** How long its last plan took, by which jobs are balanced. */
  planTime: z.number().optional(),
  /** Its latest apply did not get to the end of its steps, so an empty plan does not show that all is well. */
  unproven: z.boolean().optional(),
  /** The commit that an environment runs. */
  runs: z.object({ stack: z.string(), commit: z.string(), at: Time, outcome: Outcome }).optional(),
  unsaved: Unsaved.optional(),
});

/** A branch whose merges are applied in order, by one job at a time. */
const Branch = z.object({
  /** The newest commit that has been taken on. */
  at: z.string(),
  worker: z.object({ job: Job, since: Time }).optional(),
  /** Another job found the worker busy, and left its work to it. */
  again: z.boolean().optional(),
  /** A run has been asked to take the next turn. */
  called: z.boolean().optional(),
});

const stacks = z.array(z.string());
const Task = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("wake"), next: z.literal("layer").optional() }),
  z.object({ kind: z.literal("warn-idle"), until: Time }),
  z.object({ kind: z.literal("tell-requeued") }),
  z.object({ kind: z.literal("tell-rider"), heading: z.string(), problems: z.array(Problem) }),
  z.object({
    kind: z.literal("record-deployment"),
    environment: z.string(),
    commit: z.string(),
    stacks,
    outcome: Outcome,
    run: z.number(),
  }),
  z.object({ kind: z.literal("tell-interrupted"), stacks, run: z.number() }),
  z.object({ kind: z.literal("report-dirty"), stacks, merged: z.boolean() }),
  z.object({ kind: z.literal("resolve-dirty") }),
  z.object({ kind: z.literal("report-outstanding"), stacks }),
  z.object({ kind: z.literal("report-forced"), stacks, by: z.string(), reason: z.string() }),
]);
export type Task = z.infer<typeof Task>;

/** Something owed to the outside world. It stays in the ledger until a run has done it, so no crash loses it. */
const OutboxTask = z.object({ id: z.string(), holder: HolderText, run: z.number(), at: Time, task: Task });
export type OutboxTask = z.infer<typeof OutboxTask>;

const Ledger = z.object({
  format: z.literal(LEDGER_FORMAT),
  sequence: z.number(),
  /** Ids of the latest events, by which a push whose reply was lost is recognised. */
  recent: z.array(z.string()),
  freeze: Override.optional(),
  locks: z.record(z.string(), Lock),
  /** In order of arrival. */
  queue: z.array(Waiter),
  /** The serial of each holder's current lock record: the sequence at which its stacks last changed. */
  records: z.record(HolderText, z.number()),
  states: z.record(z.string(), State),
  figures: z.record(z.string(), Stats).optional(),
  drift: z.record(HolderText, KnownDrift).optional(),
  branches: z.record(z.string(), Branch),
  pulls: z.record(HolderText, Pull),
  /** Pull requests that were closed and forgotten lately, so that a late event cannot bring one back. */
  gone: z.array(z.object({ holder: HolderText, version: Time })),
  errands: z.array(OutboxTask),
});
export type Ledger = z.infer<typeof Ledger>;

export const emptyLedger = (): Ledger => ({
  format: LEDGER_FORMAT,
  sequence: 0,
  recent: [],
  locks: {},
  queue: [],
  records: {},
  states: {},
  branches: {},
  pulls: {},
  gone: [],
  errands: [],
});

export function parseLedger(text: string): Ledger {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (cause) {
    throw damaged(cause);
  }
  const { data: header } = z.object({ format: z.number() }).safeParse(json);
  if (header && header.format > LEDGER_FORMAT) {
    throw new UserError(
      `The ledger has format ${header.format}, and this version of planlock knows format ${LEDGER_FORMAT}.`,
      "Use the newer version of planlock that wrote it, in every workflow and branch.",
    );
  }
  const { data, error } = Ledger.safeParse(json);
  if (!data) throw damaged(error);
  return data;
}

const damaged = (cause: unknown) =>
  new UserError(
    "The ledger's `state.json` is damaged, so nothing is known about locks.",
    "Push its last good commit back to the ledger's ref, or delete the ref and run `planlock rebuild --reason WHY`.",
    { cause },
  );
