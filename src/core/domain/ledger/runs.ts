// The changes that `planlock run` and the schedules begin, and the stacks that they park.
import type { RunChange } from "./change.js";
import type { Stamp } from "./events.js";
import type { Holder } from "./holder.js";
import { isDirty, waiterOf, want } from "./locks.js";
import { unsettledOf } from "./needs.js";
import { cancelWake, enqueue } from "./outbox.js";
import { waitsOnlyForPause } from "./pauses.js";
import { isTargeted, StackRecord } from "./stack-record.js";
import { hasEmptyPlan, isDirtyFor, isSettled, statusesOf, type StackWithStatus } from "./stack-status.js";
import { Ledger, type State } from "./state.js";

export const openRuns = ({ changes }: Ledger): [Holder, RunChange][] =>
  Object.entries(changes).flatMap(([holder, change]) =>
    change.kind === "run" && change.state === "open" ? [[holder, change]] : [],
  );

export const isParked = ({ states }: Ledger, key: string): boolean => states[key]?.parked !== undefined;

export function unpark(state: State, now: number): void {
  if (state.parked) Object.assign(state, { parked: undefined, parkedAt: now });
}

/** A merge that deletes a parked stack, or leaves it no object to create, ends its parking. There is nothing to restore. */
export function unparkEmptied({ states }: Ledger, merged: StackWithStatus[], now: number): void {
  for (const stack of merged) {
    const state = states[stack.record.key];
    if (state && (stack.record.presence === "deleted" || hasEmptyPlan(stack))) unpark(state, now);
  }
}

/** For a run that has nothing dirty. */
export function endRun(ledger: Ledger, holder: Holder, run: RunChange, stamp: Stamp): void {
  // An empty list says that there is an issue to close.
  Object.assign(run, { state: "closed", closedAt: stamp.at, outstanding: run.outstanding && [] });
  for (const record of run.stacks) record.planning = undefined;
  cancelWake(ledger, holder);
  want(ledger, holder, {}, stamp);
}

/** Ends a run at a person's word. Its schedule leaves the stacks as they are, or the next sweep would begin the run anew. */
export function cancelRun(ledger: Ledger, holder: Holder, run: RunChange, stamp: Stamp): void {
  const left = unsettledOf(ledger, holder, stamp.at).filter((record) => leftOf(run).includes(record));
  for (const { key } of run.spec.scheduled ? left : []) {
    const state = (ledger.states[key] ??= { applies: 0 });
    if (run.spec.destroy) state.parkedAt = stamp.at;
    else if (state.parked) state.parked.scheduled = undefined;
  }
  endRun(ledger, holder, run, stamp);
}

/** Follows every step of the ledger, so that no run frees a stack's lock without saying whether the stack is parked. */
export function followRuns(ledger: Ledger, stamp: Stamp): void {
  for (const [holder, run] of openRuns(ledger)) {
    const statuses = statusesOf(ledger, holder, stamp.at);
    for (const { record, status } of statuses)
      if (isSettled(status)) noteParking(ledger, holder, run, record, stamp.at);
      else if (run.spec.destroy) noteBegun(ledger, holder, record.key);
    noteDone(ledger, holder, run, statuses);
    const isDone = statuses.every(({ status }) => isSettled(status));
    const isAdopted = statuses.some(({ status }) => "released" in status);
    if (isDirty(ledger, holder) || !(isDone || isAdopted)) continue;
    endRun(ledger, holder, run, stamp);
    if (isDone && run.spec.isAwaited) enqueue(ledger, holder, { kind: "wake", next: "sweep" }, stamp);
  }
}

/** Until a person's run has applied something, a new plan may still find work in a stack that had none. */
function noteDone(ledger: Ledger, holder: Holder, run: RunChange, statuses: StackWithStatus[]): void {
  if (!run.spec.scheduled && run.history.length === 0) return;

  const done = statuses.flatMap(({ record, status }) =>
    isSettled(status) && !isDirtyFor(ledger, holder, record) ? record.name : [],
  );
  if (done.length > 0) run.done = [...new Set([...(run.done ?? []), ...done])];
}

/** The stacks that a run has yet to finish. */
export const leftOf = ({ stacks, done = [] }: RunChange): StackRecord[] =>
  stacks.filter(({ name }) => !done.includes(name));

function noteBegun({ locks, states }: Ledger, holder: Holder, key: string): void {
  const [lock, state] = [locks[key], states[key]];
  if (state && lock?.holder === holder && lock.dirty) state.parking = { holder, commit: lock.dirty.head };
}

function noteParking(ledger: Ledger, holder: Holder, run: RunChange, record: StackRecord, now: number): void {
  const state = (ledger.states[record.key] ??= { applies: 0 });
  if (record.presence === "present" && !isTargeted(record)) unpark(state, now);
  if (record.presence !== "deleted" || state.parked?.holder === holder) return;
  const commit = state.parking?.holder === holder ? state.parking.commit : (record.plan?.head ?? run.head);
  state.parking = undefined;
  state.parked = { stack: record.name, commit, holder, scheduled: run.spec.scheduled };
  state.parkedAt = now;
}

/** A run that can only wait for a person keeps no clean lock, unless it waits for an approval as a pull request would. */
export function restRun(ledger: Ledger, holder: Holder, run: RunChange, stamp: Stamp): void {
  run.stacks = leftOf(run);
  const awaitsApproval = statusesOf(ledger, holder, stamp.at).some(({ status }) => status.kind === "ready");
  if (!waiterOf(ledger, holder) && !(run.spec.locksOnPlan && awaitsApproval)) want(ledger, holder, {}, stamp);
}

/** Cancels the runs that nobody has approved or planned for so long. */
export function endIdleRuns(ledger: Ledger, timeout: number, stamp: Stamp): void {
  for (const [holder, run] of openRuns(ledger)) {
    const goesOn =
      run.spec.scheduled ??
      (waitsOnlyForPause(run) || isDirty(ledger, holder) || waiterOf(ledger, holder) !== undefined);
    if (!goesOn && stamp.at - run.activeAt >= timeout) endRun(ledger, holder, run, stamp);
  }
}
