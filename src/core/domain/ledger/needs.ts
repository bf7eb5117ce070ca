import { pullAt } from "./change.js";
import type { Locking, Stamp } from "./events.js";
import { noteMatch } from "./forced.js";
import { ownerOf, type Holder } from "./holder.js";
import { askedBy, locksOf, waiterOf, want } from "./locks.js";
import { enqueue } from "./outbox.js";
import { isRefreshOnly, type AffectedStack, type StackRecord } from "./stack-record.js";
import { isDirtyFor, isSettled, statusesOf } from "./stack-status.js";
import { ABSENT, UNKNOWN_INPUTS, type Ledger, type Wants } from "./state.js";

/** The inputs digest that a stack's state matches once the change is applied. */
export const targetOf = (record: AffectedStack): string => (record.presence === "present" ? record.inputs : ABSENT);

/** A lock is named after a living stack where a deleted one has the same key. */
export const wantsOf = (records: StackRecord[]): Wants =>
  Object.fromEntries(
    [...records, ...records.filter(({ presence }) => presence === "present")].map(({ key, name }) => [key, name]),
  );

/** The stacks that a change may yet have to apply. */
export const unsettledOf = (ledger: Ledger, holder: Holder, now: number): StackRecord[] =>
  statusesOf(ledger, holder, now).flatMap(({ record, status }) => (isSettled(status) ? [] : record));

/** Those of them that need a lock now. Until a hotfix is claimed, only its own stacks do. */
function neededBy(ledger: Ledger, holder: Holder, now: number): StackRecord[] {
  const hotfix = pullAt(ledger, holder)?.hotfix;
  return unsettledOf(ledger, holder, now).filter(
    ({ name }) => !hotfix || hotfix.skipped !== undefined || hotfix.stacks.includes(name),
  );
}

/** Whether a holder has the lock of each stack that it may yet have to apply, and waits for no other. */
export const hasAllLocks = (ledger: Ledger, holder: Holder, now: number): boolean =>
  !waiterOf(ledger, holder) && neededBy(ledger, holder, now).every(({ key }) => ledger.locks[key]?.holder === holder);

/** Brings a holder's locks in line with what its change needs now. */
export function adjustLocks(ledger: Ledger, holder: Holder, locking: Locking, stamp: Stamp): void {
  const change = ledger.changes[holder];
  if (!change || ownerOf(holder) !== holder) return;
  cleanUp(ledger, holder, stamp);

  const asked = askedBy(ledger, holder);
  const mayTake = (record: StackRecord) => locking === "take" && (record.autoplan || (record.planning ?? record.plan));
  // A pull request that its merge or a train applies has no use for a lock.
  const { draft, mode } = pullAt(ledger, holder) ?? {};
  const needed =
    change.state === "open" && !draft && !mode
      ? neededBy(ledger, holder, stamp.at).filter((record) => record.key in asked || mayTake(record))
      : [];
  const cycle = want(ledger, holder, wantsOf(needed), stamp);
  if (cycle || locking === "take") change.cycle = cycle;
}

/** A request for locks that would have closed a wait cycle is made again, since another holder may have given way. */
export function retryCycles(ledger: Ledger, stamp: Stamp): void {
  for (const [holder, change] of Object.entries(ledger.changes)) {
    // A run that is planning asks for the locks by itself.
    if (!change.cycle || change.problem || change.stacks.some(({ planning }) => planning)) continue;
    if (pullAt(ledger, holder)?.mode) change.cycle = undefined;
    else adjustLocks(ledger, holder, "take", stamp);
    const isServed = !ledger.changes[holder]?.cycle && !waiterOf(ledger, holder) && locksOf(ledger, holder).length > 0;
    if (isServed && change.state === "open") enqueue(ledger, holder, { kind: "wake" }, stamp);
  }
}

/**
 * A dirty stack is clean again once its state is known to match the branch that it was applied for, and its upstream
 * stacks are clean.
 */
function cleanUp(ledger: Ledger, holder: Holder, stamp: Stamp): void {
  const change = ledger.changes[holder];
  // With a problem, the digests are those of an earlier base.
  if (!change || change.problem) return;
  const holdsDirty = (key: string) => isDirtyFor(ledger, holder, { key });
  for (const { key, baseInputs, upstream, options } of change.stacks) {
    const [lock, state] = [ledger.locks[key], ledger.states[key]];
    const matches = holdsDirty(key) ? lock?.dirty?.matches : undefined;
    if (!lock || matches === undefined || !baseInputs.includes(matches) || state?.unsaved) continue;
    // An open change is compared with its present base. The close compares each stack with its own branch.
    const isOwnBase = lock.dirty?.baseRef === change.baseRef;
    if (!isOwnBase && change.state === "open") continue;
    if (upstream.some((other) => other !== key && holdsDirty(other)) && matches !== ABSENT) continue;
    lock.dirty = undefined;
    const isPartOfRun = change.kind === "run" && (matches === ABSENT || matches === UNKNOWN_INPUTS);
    if (!state || !isOwnBase || isRefreshOnly({ options }) || isPartOfRun) continue;
    state.lastGood = change.base;
    noteMatch(ledger, key, change.baseRef, stamp);
  }
}
