// Keeps the record of each state's contents: at an apply's claim and its end, and whenever a job has read the state.
import {
  digestOfContents,
  hasContents,
  Inventories,
  objectsIn,
  resourceOf,
  withEarlierAddresses,
  type Inventory,
} from "../plan/inventory.js";
import { AtStake } from "../plan/made-changes.js";
import { DEALT_WITH, type Contents, type Sighting, type StateWrite } from "./contents.js";
import type { StackEnding, Stamp } from "./events.js";
import { StoredState, type StoredFile } from "./references.js";
import { labelOfOwnScope } from "./scope-name.js";
import { judgeWrite } from "./state-writes.js";
import type { Ledger } from "./state.js";
import { markOf } from "./view.js";

const [BACKUPS_KEPT, BACKUPS_OFFERED, WRITES_KEPT] = [10, 5, 5];

/** A sighting of the state under a lock key. */
export interface Seen extends Sighting {
  key: string;
  stack: string;
  /** The stack has this name on its branch, and not only in a change. */
  isDeployed?: boolean;
}

/** The sequence that the step being decided will have. */
const nextIn = ({ sequence }: Ledger): number => sequence + 1;

export function recordSightings(ledger: Ledger, sightings: Seen[], stamp: Stamp): undefined {
  for (const seen of sightings) {
    const known = ledger.states[seen.key]?.contents;
    // An apply, or a later reading, may account for the difference.
    if (!ledger.locks[seen.key]?.claim && seen.sequence >= (known?.sequence ?? 0)) record(ledger, seen, stamp);
  }
}

/** `isOwn` says that the reading ends an apply, which accounts for all that it may have changed. */
function record(ledger: Ledger, seen: Omit<Seen, "sequence">, stamp: Stamp, isOwn = false): void {
  const state = (ledger.states[seen.key] ??= { applies: 0 });
  const [known, sequence] = [state.contents, nextIn(ledger)];
  const labelled = (inventory: Inventory) => withEarlierAddresses(inventory, known?.lost, known?.inventory);
  const [first, ...others] = seen.inventories;
  const inventories: Inventories = [labelled(first), ...others.map(labelled)];
  const [inventory] = inventories;
  const now = { inventory, digest: digestOfContents(inventory), scope: labelOfOwnScope(ledger) };
  if (!known) return void (state.contents = { stack: seen.stack, ...now, at: seen.at, sequence });

  const { id, running, target = "", by } = known.cutShort ?? known.restore ?? {};
  known.cutShort = undefined;
  const found = judgeWrite(
    known,
    inventories,
    Object.values(ledger.states).flatMap(({ contents }) => contents ?? []),
  );
  const span = { from: known.at, to: stamp.at, sequence };
  if (running && hasContents(inventories, target)) {
    noteWrite(
      known,
      {
        kind: "restored",
        changes: found?.changes ?? [],
        ...span,
        by,
        approver: running.approver,
        reason: running.reason,
      },
      stamp,
    );
    Object.assign(known, { restore: undefined, restored: id });
    state.unsaved = undefined;
  } else if (found && !(isOwn && found.kind !== "outside")) noteWrite(known, { ...found, ...span }, stamp);
  if (found ?? known.pending) known.sequence = sequence;
  // What an apply could not save has yet to be written.
  if (!state.unsaved) known.pending = undefined;
  Object.assign(known, now, { at: Math.max(seen.at, known.at) }, seen.isDeployed && { stack: seen.stack });
}

function noteWrite(known: Contents, write: StateWrite, stamp: Stamp): void {
  // The backend's own versions may be used to undo the write.
  if (!known.blocked) keepBackup(known, known.inventory, stamp.at);
  // A restore that lifts a block, or that somebody has approved, has dealt with the writes before it.
  if (write.kind === "restored" && !write.partly && (known.blocked ?? write.approver)) Object.assign(known, DEALT_WITH);
  if (write.leaves) Object.assign(known, { blocked: write.leaves, lost: known.lost ?? known.inventory });
  known.writes = [...(known.writes ?? []), write].slice(-WRITES_KEPT);
  if (write.kind === "outside") known.topic ??= `outside-${stamp.id}`;
}

export function keepBackup(known: Contents, inventory: Inventory, at: number, stored?: StoredState): void {
  // An emptied state would pass for the backup of an empty one.
  if (objectsIn(inventory).length === 0) return;
  const { lineage, serial } = inventory;
  const digest = digestOfContents(inventory);
  const same = known.backups?.find((backup) => backup.digest === digest && backup.serial === serial);
  const others = (known.backups ?? []).filter((backup) => backup !== same);
  const all = [...others, same && !stored ? same : { digest, lineage, serial, at, stored }].slice(-BACKUPS_KEPT);
  for (const old of all.filter((backup) => backup.stored).slice(0, -BACKUPS_OFFERED)) old.stored = undefined;
  known.backups = all;
}

export function noteClaimed(
  ledger: Ledger,
  key: string,
  atStake: AtStake | undefined,
  backup: StoredFile | undefined,
  { at }: Stamp,
): void {
  const known = ledger.states[key]?.contents;
  if (!known) return;
  keepBackup(known, known.inventory, at, backup);
  const marks = (addresses: string[] = []) => [...new Set(addresses.map((address) => markOf(resourceOf(address))))];
  const pending = { adds: marks(atStake?.adds), drops: marks(atStake?.drops) };
  Object.assign(known, {
    pending,
    at,
    sequence: nextIn(ledger),
    writes: undefined,
    topic: undefined,
    restore: undefined,
  });
}

/** For an apply that has ended, with or without a result. */
export function noteEnded(ledger: Ledger, key: string, result: StackEnding | undefined, stamp: Stamp): void {
  const known = ledger.states[key]?.contents;
  if (!known) return;
  const { pending } = known;
  known.sequence = nextIn(ledger);
  if (result?.wroteNothing) known.pending = undefined;
  if (result?.inventories)
    record(
      ledger,
      { key, stack: result.stack, inventories: result.inventories, at: stamp.at, isDeployed: true },
      stamp,
      !result.wroteNothing,
    );
  if (result?.inventories && result.copy) keepBackup(known, result.inventories[0], stamp.at, result.copy);
  if (result?.errored) keepBackup(known, result.errored, stamp.at);
  // Somebody will have to bring the state in line with what the apply did.
  if (result?.unsaved) known.pending = pending;
}

/** The states in which the ledger's latest step has found a write, with that write. */
export const writesFoundIn = (
  { states }: Ledger,
  sequence: number,
): { key: string; contents: Contents; write: StateWrite }[] =>
  Object.entries(states).flatMap(
    ([key, { contents }]) =>
      contents?.writes?.filter((write) => write.sequence === sequence).map((write) => ({ key, contents, write })) ?? [],
  );
