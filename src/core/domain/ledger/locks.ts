import type { Stamp } from "./events.js";
import { pullOf, type Holder } from "./holder.js";
import { enqueue } from "./outbox.js";
import { splitTag } from "./scopes.js";
import { changeOf } from "./seats.js";
import type { Ledger, Lock, Waiter, Wants } from "./state.js";

export const locksOf = (ledger: Ledger, holder: Holder): [key: string, lock: Lock][] =>
  Object.entries(ledger.locks).filter(([, lock]) => lock.holder === holder);

export const waiterOf = (ledger: Ledger, holder: Holder): Waiter | undefined =>
  ledger.queue.find((waiter) => waiter.holder === holder);

const namesOf = (locks: [string, Lock][]): Wants => Object.fromEntries(locks.map(([key, { stack }]) => [key, stack]));

export const heldBy = (ledger: Ledger, holder: Holder): Wants => namesOf(locksOf(ledger, holder));

/** The locks that a holder has, and those that it waits for. */
export const askedBy = (ledger: Ledger, holder: Holder): Wants => ({
  ...heldBy(ledger, holder),
  ...waiterOf(ledger, holder)?.wants,
});

const missing = (ledger: Ledger, { holder, wants }: Waiter): string[] =>
  Object.keys(wants).filter((key) => ledger.locks[key]?.holder !== holder);

/** Who stands between a waiter and its locks: their holders, then earlier waiters for any of them. */
export function blockersOf(ledger: Ledger, waiter: Waiter): { holders: Holder[]; ahead: Holder[] } {
  const keys = missing(ledger, waiter);
  const holders = new Set(keys.flatMap((key) => ledger.locks[key]?.holder ?? []));
  const ahead = ledger.queue
    .slice(0, ledger.queue.indexOf(waiter))
    .filter((earlier) => missing(ledger, earlier).some((key) => keys.includes(key)));
  return { holders: [...holders], ahead: ahead.map(({ holder }) => holder) };
}

export function release(ledger: Ledger, key: string): void {
  Reflect.deleteProperty(ledger.locks, key);
}

export function leaveQueue(ledger: Ledger, holder: Holder): void {
  ledger.queue = ledger.queue.filter((waiter) => waiter.holder !== holder);
}

/**
 * Makes `asked` all that a holder has or waits for, beside its dirty stacks. The holder gets all or none.
 * Returns the wait cycle that this would close; the holder then keeps its dirty stacks and does not wait.
 */
export function want(ledger: Ledger, holder: Holder, asked: Wants, stamp: Stamp, first = false): Holder[] | undefined {
  const wants = { ...namesOf(dirtyLocksOf(ledger, holder)), ...asked };
  for (const [key, lock] of locksOf(ledger, holder)) {
    const stack = wants[key];
    if (stack === undefined) release(ledger, key);
    else lock.stack = stack;
  }

  const waiter = joinQueue(ledger, holder, wants, stamp.at, first);
  if (grant(ledger, waiter, stamp.at)) return undefined;

  releaseClean(ledger, holder);
  if (!cycleFrom(ledger, [holder], new Set())) return undefined;
  requeueSiblings(ledger, holder, stamp);
  const cycle = cycleFrom(ledger, [holder], new Set());
  if (cycle) leaveQueue(ledger, holder);
  return cycle;
}

function releaseClean(ledger: Ledger, holder: Holder): void {
  for (const [key, lock] of locksOf(ledger, holder)) if (!lock.dirty) release(ledger, key);
}

/** A pull request has a holder in each scope. None of them lets go before the merge, so they wait as one. */
const partyOf = (holder: Holder): Holder => (pullOf(splitTag(holder).name) ? splitTag(holder).name : holder);

/** A pull request that would close a cycle through its other scopes' locks gives those up, and queues for them again. */
function requeueSiblings(ledger: Ledger, holder: Holder, stamp: Stamp): void {
  const all = new Set([...Object.values(ledger.locks), ...ledger.queue].map((each) => each.holder));
  for (const sibling of [...all].filter((other) => other !== holder && partyOf(other) === partyOf(holder))) {
    const wants = askedBy(ledger, sibling);
    releaseClean(ledger, sibling);
    leaveQueue(ledger, sibling);
    const waiter = joinQueue(ledger, sibling, wants, stamp.at, false);
    if (!grant(ledger, waiter, stamp.at)) enqueue(ledger, sibling, { kind: "wake" }, stamp);
  }
}

/** A waiter keeps its place, except that it falls behind whoever already waits for a stack that it now adds. */
function joinQueue(ledger: Ledger, holder: Holder, wants: Wants, now: number, first: boolean): Waiter {
  const earlier = waiterOf(ledger, holder);
  const kept = earlier ? ledger.queue.indexOf(earlier) : ledger.queue.length;
  const added = Object.keys(wants).filter((key) => earlier?.wants[key] === undefined);
  leaveQueue(ledger, holder);
  const lastRival = ledger.queue.findLastIndex((other) => added.some((key) => key in other.wants));

  const waiter = { holder, wants, since: earlier?.since ?? now };
  ledger.queue.splice(first ? 0 : Math.max(kept, lastRival + 1), 0, waiter);
  return waiter;
}

function grant(ledger: Ledger, waiter: Waiter, now: number): boolean {
  const { holders, ahead } = blockersOf(ledger, waiter);
  if (holders.length > 0 || ahead.length > 0) return false;
  for (const [key, stack] of Object.entries(waiter.wants)) {
    ledger.locks[key] ??= { holder: waiter.holder, stack, since: now };
  }
  leaveQueue(ledger, waiter.holder);
  return true;
}

function cycleFrom(ledger: Ledger, path: Holder[], seen: Set<Holder>): Holder[] | undefined {
  const [first = "", last = ""] = [path[0], path.at(-1)].map((holder) => holder && partyOf(holder));
  for (const waiter of ledger.queue.filter(({ holder }) => partyOf(holder) === last)) {
    const { holders, ahead } = blockersOf(ledger, waiter);
    for (const next of [...holders, ...ahead].map(partyOf).filter((party) => party !== last)) {
      if (next === first) return path;
      const cycle = seen.has(next) ? undefined : cycleFrom(ledger, [...path, next], seen.add(next));
      if (cycle) return cycle;
    }
  }
  return undefined;
}

/** Gives their locks, in order of arrival, to all waiters that nothing blocks any more. */
export function handOver(ledger: Ledger, stamp: Stamp): void {
  for (const waiter of [...ledger.queue]) {
    if (!grant(ledger, waiter, stamp.at)) continue;
    enqueue(ledger, waiter.holder, { kind: "wake" }, stamp);
    // Time spent waiting is not time spent idle.
    const change = changeOf(ledger, waiter.holder);
    if (change) change.activeAt = stamp.at;
    if (change?.kind === "pull-request") change.warnedAt = undefined;
    if (change?.kind === "branch") change.environmentsDone = undefined;
  }
}

export const dirtyLocksOf = (ledger: Ledger, holder: Holder): [key: string, lock: Lock][] =>
  locksOf(ledger, holder).filter(([, { dirty }]) => dirty);

/** Whether no run will finish a holder's applies: its change is closed, or is a merge, a train or a run that has stopped. */
export function isLeftBehind(ledger: Ledger, holder: Holder): boolean {
  const change = changeOf(ledger, holder);
  if (change?.state !== "open") return true;
  // A run has its issue from the start.
  if (change.kind === "run")
    return change.outstanding !== undefined && !locksOf(ledger, holder).some(([, { claim }]) => claim);
  return (change.kind === "branch" || change.kind === "train") && change.outstanding !== undefined;
}

/** Whether a holder has applied anything that its base lacks. */
export const isDirty = (ledger: Ledger, holder: Holder): boolean => dirtyLocksOf(ledger, holder).length > 0;
