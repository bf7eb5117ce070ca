// An edit of the plan comment notifies nobody. So whoever has to act gets a new comment that mentions them.
import { authorsOf, Change, ofKind, pullsIn } from "./change.js";
import type { Event, Stamp } from "./events.js";
import type { Holder } from "./holder.js";
import { dirtyLocksOf, heldBy, locksOf, waiterOf } from "./locks.js";
import { enqueue } from "./outbox.js";
import { splitTag } from "./scopes.js";
import { changeOf } from "./seats.js";
import { Ledger } from "./state.js";

/** A bot reads no mentions. */
function peopleOf(change: Change | undefined): string[] {
  if (change?.state !== "open") return [];
  const logins = change.kind === "pull-request" ? authorsOf(change) : [ofKind(change, "run")?.spec.by ?? ""];
  return logins.filter((login) => login !== "" && !login.endsWith("[bot]"));
}

/** Tells each waiter that has got its locks, unless its own run has just asked for them. */
export function tellTurns(before: Ledger, ledger: Ledger, event: Event & Stamp): void {
  for (const { holder } of before.queue) {
    const [people, stacks] = [peopleOf(changeOf(ledger, holder)), Object.values(heldBy(ledger, holder))];
    const isNew = stacks.length > locksOf(before, holder).length && !waiterOf(ledger, holder);
    const isOwnDoing = "holder" in event && event.holder === holder;
    if (!isNew || isOwnDoing || people.length === 0) continue;
    // One comment also tells the new holder who waits now.
    const waiter = takeWaiter(ledger, holder)?.waiter;
    enqueue(ledger, holder, { kind: "tell-turn", people, stacks, waiter }, event);
  }
}

/** Tells a holder once, for as long as it keeps its locks, that somebody waits for them. */
export function tellHolders(ledger: Ledger, stamp: Stamp): void {
  const awaited = ledger.queue.flatMap(({ wants }) =>
    Object.keys(wants).flatMap((key) => ledger.locks[key]?.holder ?? []),
  );
  for (const holder of new Set(awaited)) {
    const people = peopleOf(changeOf(ledger, holder));
    const news = people.length > 0 ? takeWaiter(ledger, holder) : undefined;
    if (news) enqueue(ledger, holder, { kind: "tell-holder", people, ...news }, stamp);
  }
}

/** The first who waits for a holder's locks, unless the holder knows of a waiter already. It does from now on. */
function takeWaiter(ledger: Ledger, holder: Holder): { waiter: Holder; stacks: string[] } | undefined {
  const locks = locksOf(ledger, holder);
  const first = ledger.queue.find(
    (waiter) => splitTag(waiter.holder).name !== splitTag(holder).name && locks.some(([key]) => key in waiter.wants),
  );
  if (!first || locks.some(([, { told }]) => told)) return undefined;
  for (const [, lock] of locks) lock.told = true;
  return {
    waiter: splitTag(first.holder).name,
    stacks: locks.flatMap(([key, { stack }]) => (key in first.wants ? stack : [])),
  };
}

/** Reminds an open pull request, once after each apply, that its base still lacks what it has applied. */
export function tellUnmerged(ledger: Ledger, after: number, stamp: Stamp): void {
  for (const [holder, pull] of pullsIn(ledger)) {
    const [locks, people] = [dirtyLocksOf(ledger, holder).map(([, lock]) => lock), peopleOf(pull)];
    const since = pull.history.at(-1)?.at ?? Math.max(...locks.map((lock) => lock.since));
    const isDue = locks.some(({ dirty }) => !dirty?.reminded) && !locks.some(({ claim }) => claim);
    if (!isDue || people.length === 0 || stamp.at - since < after) continue;
    for (const { dirty } of locks) if (dirty) dirty.reminded = true;
    enqueue(ledger, holder, { kind: "tell-unmerged", people, stacks: locks.map(({ stack }) => stack), since }, stamp);
  }
}
