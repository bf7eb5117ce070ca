// The issue about a forced lock is closed once each of its states is known to match its branch again.
import type { Stamp } from "./events.js";
import type { Holder } from "./holder.js";
import { enqueue } from "./outbox.js";
import { hasEmptyPlan, statusesOf } from "./stack-status.js";
import type { Ledger, Lock } from "./state.js";

const FORCED_KEPT = 50;

export function noteForced(ledger: Ledger, holder: Holder, topic: string, locks: [string, Lock][]): void {
  const states = locks.flatMap(([key, { dirty }]) => (dirty ? { key, baseRef: dirty.baseRef } : []));
  ledger.forced = [...(ledger.forced ?? []), { holder, topic, states }].slice(-FORCED_KEPT);
}

export function noteMatch(ledger: Ledger, key: string, baseRef: string, stamp: Stamp): void {
  if (!ledger.forced) return;
  for (const forced of ledger.forced) {
    forced.states = forced.states.filter((state) => state.key !== key || state.baseRef !== baseRef);
    if (forced.states.length === 0)
      enqueue(ledger, forced.holder, { kind: "resolve-forced", topic: forced.topic }, stamp);
  }
  const left = ledger.forced.filter(({ states }) => states.length > 0);
  ledger.forced = left.length > 0 ? left : undefined;
}

/** A merged pull request's fresh empty plan shows the match without any apply. */
export function noteUnchanged(ledger: Ledger, holder: Holder, stamp: Stamp): void {
  const baseRef = ledger.changes[holder]?.baseRef ?? "";
  for (const { record } of statusesOf(ledger, holder, stamp.at).filter(hasEmptyPlan))
    noteMatch(ledger, record.key, baseRef, stamp);
}
