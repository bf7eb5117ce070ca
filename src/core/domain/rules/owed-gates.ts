import { pullAt, pullsIn } from "../ledger/change.js";
import type { Stamp } from "../ledger/events.js";
import type { Holder } from "../ledger/holder.js";
import { cancelTask, enqueue } from "../ledger/outbox.js";
import { isElsewhere } from "../ledger/seats.js";
import { Ledger, OutboxTask } from "../ledger/state.js";
import { viewOf } from "../ledger/view.js";
import { sharedGateOf } from "./shared-gate.js";

function isGreen(ledger: Ledger, holder: Holder, now: number): boolean {
  const view = viewOf(ledger, holder, now);
  return view !== undefined && sharedGateOf(view).state === "success";
}

/**
 * Adds a task to `after` for each green gate that a step of the ledger makes stale. The task is stored with that step, so
 * neither a dead run nor a spent API budget leaves the gate green for longer than until the next run.
 */
export function oweStaleGates(before: Ledger, after: Ledger, stamp: Stamp): void {
  for (const [holder, { head, state }] of pullsIn(after)) {
    // A gate belongs to a commit, and a merged commit keeps the one that it was merged with.
    if (pullAt(before, holder)?.head !== head || state === "merged") continue;
    const isShutAsOf = (time: number) => isGreen(before, holder, time) && !isGreen(after, holder, time);
    // No run starts when a plan grows too old, so GitHub may still show the gate as it was before any plan did.
    if (!isShutAsOf(stamp.at) && !isShutAsOf(0)) continue;
    cancelTask(after, holder, "shut-gate");
    enqueue(after, holder, { kind: "shut-gate" }, stamp);
  }
}

/** The tasks of this kind for the run's own scope. Any run may take them on at once, since doing one twice does no harm. */
export const owedIn = (ledger: Ledger, kind: "shut-gate" | "update-comment"): OutboxTask[] =>
  ledger.outbox.filter(({ holder, task }) => task.kind === kind && !isElsewhere(ledger, holder));
