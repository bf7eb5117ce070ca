import type { Refusal } from "../rules/refusal.js";
import type { EventOf, Stamp } from "./events.js";
import { pullOf, type Holder } from "./holder.js";
import { blockersOf, heldBy, locksOf, release, want } from "./locks.js";
import { unseen } from "./observing.js";
import { enqueue } from "./outbox.js";
import type { Ledger } from "./state.js";

/** The longest that an idle holder has between its warning and the loss of its turn. */
const IDLE_GRACE = 12 * 3_600_000;

export function sweep(ledger: Ledger, event: EventOf<"swept">): undefined {
  const awaited = new Set(ledger.queue.flatMap((waiter) => blockersOf(ledger, waiter).holders));
  for (const [holder, pull] of Object.entries(ledger.pulls)) {
    if (awaited.has(holder) && pullOf(holder) !== undefined) hurry(ledger, holder, event.idleTimeout, event);
    else pull.warnedAt = undefined;
  }
  for (const holder of event.wake) {
    if (ledger.pulls[holder]?.state === "open" || pullOf(holder) === undefined)
      enqueue(ledger, holder, { kind: "wake" }, event);
  }
}

/** A holder that never applied, and is idle while others wait, is warned and then sent to the back. */
function hurry(ledger: Ledger, holder: Holder, timeout: number, stamp: Stamp): void {
  const pull = ledger.pulls[holder];
  const locks = locksOf(ledger, holder);
  if (!pull || locks.some(([, { dirty }]) => dirty) || stamp.at - pull.activeAt < timeout) return;

  const grace = Math.min(timeout, IDLE_GRACE);
  if (pull.warnedAt === undefined) {
    pull.warnedAt = stamp.at;
    enqueue(ledger, holder, { kind: "warn-idle", until: stamp.at + grace }, stamp);
  } else if (stamp.at - pull.warnedAt >= grace) {
    const wants = heldBy(ledger, holder);
    for (const [key] of locks) release(ledger, key);
    want(ledger, holder, wants, stamp);
    pull.warnedAt = undefined;
    enqueue(ledger, holder, { kind: "tell-requeued" }, stamp);
  }
}

/** Starts a lost ledger again from the lock records. Nobody knows what was applied, so every stack is dirty. */
export function rebuild(ledger: Ledger, event: EventOf<"rebuilt">): Refusal | undefined {
  if (ledger.sequence > 0) return { kind: "ledger-exists" };

  // Where a crash left two records for one stack, the newer is right.
  for (const { holder, serial, stacks, pull } of event.holders.toSorted((a, b) => a.serial - b.serial)) {
    const dirty = { head: pull.head, base: pull.base, baseRef: pull.baseRef, touched: [] };
    for (const [key, stack] of Object.entries(stacks)) ledger.locks[key] = { holder, stack, since: event.at, dirty };
    ledger.pulls[holder] = pull;
    ledger.sequence = serial;
  }
  for (const [holder, pull] of Object.entries(ledger.pulls)) {
    pull.stacks = locksOf(ledger, holder).map(([key, { stack }]) => unseen(stack, key));
    enqueue(ledger, holder, { kind: "wake" }, event);
  }
  return undefined;
}
