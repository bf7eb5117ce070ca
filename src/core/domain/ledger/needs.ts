import type { StackRecord } from "./change.js";
import type { Locking, Stamp } from "./events.js";
import { ownerOf, type Holder } from "./holder.js";
import { askedBy, want } from "./locks.js";
import { isSettled, statusesOf } from "./stack-status.js";
import { ABSENT, type Ledger, type Wants } from "./state.js";
import { isRefreshOnly } from "./stats.js";

/** The inputs digest that a stack's state matches once the pull request is applied. */
export const targetOf = (entry: StackRecord): string => (entry.presence === "present" ? entry.inputs : ABSENT);

export const wantsOf = (entries: StackRecord[]): Wants =>
  Object.fromEntries(entries.map(({ key, name }) => [key, name]));

/** The stacks that a pull request may yet have to apply. */
export const unsettledOf = (ledger: Ledger, holder: Holder, now: number): StackRecord[] =>
  statusesOf(ledger, holder, now).flatMap(({ entry, status }) => (isSettled(status) ? [] : entry));

/** Brings a holder's locks in line with what its pull request needs now. */
export function adjustLocks(ledger: Ledger, holder: Holder, locking: Locking, stamp: Stamp): void {
  const pull = ledger.pulls[holder];
  if (!pull || ownerOf(holder) !== holder) return;
  cleanUp(ledger, holder);

  const asked = askedBy(ledger, holder);
  const mayTake = (entry: StackRecord) => locking === "take" && (entry.autoplan || (entry.planning ?? entry.plan));
  const needed =
    pull.state === "open" && !pull.draft
      ? unsettledOf(ledger, holder, stamp.at).filter((entry) => entry.key in asked || mayTake(entry))
      : [];
  const cycle = want(ledger, holder, wantsOf(needed), stamp);
  if (cycle || locking === "take") pull.cycle = cycle;
}

/** A dirty stack is clean again once its state is known to match the base, and so are those that it reads. */
function cleanUp(ledger: Ledger, holder: Holder): void {
  const pull = ledger.pulls[holder];
  // With a problem, the digests are those of an earlier base.
  if (!pull || pull.problem) return;
  const isDirty = (key: string) => ledger.locks[key]?.holder === holder && ledger.locks[key].dirty !== undefined;
  for (const { key, baseInputs, upstream, flags } of pull.stacks) {
    const [lock, state] = [ledger.locks[key], ledger.states[key]];
    const matches = isDirty(key) ? lock?.dirty?.matches : undefined;
    if (!lock || matches === undefined || !baseInputs.includes(matches) || state?.unsaved) continue;
    if (upstream.some((other) => other !== key && isDirty(other)) && matches !== ABSENT) continue;
    lock.dirty = undefined;
    if (state && !isRefreshOnly({ flags })) state.lastGood = pull.base;
  }
}
