import { digestOf } from "../digest.js";
import type { Stamp } from "./events.js";
import { holderFor, type Holder } from "./holder.js";
import type { Ledger, OutboxTask, Task } from "./state.js";

/** How long a run has for the tasks that it caused, before any other run takes them on. */
const HEAD_START = 2 * 60_000;

export const idOfTask = (holder: Holder, task: Task, { id }: Stamp): string =>
  `${id}-${task.kind}-${digestOf([holder, task]).slice(0, 8)}`;

export function enqueue(ledger: Ledger, holder: Holder, task: Task, stamp: Stamp): undefined {
  if (task.kind === "wake") {
    cancelWake(ledger, holder);
    const change = ledger.changes[holder];
    if (change?.kind === "pull-request") delete change.wokenForForecasts;
  }
  ledger.outbox.push({ id: idOfTask(holder, task, stamp), holder, run: stamp.job.run, at: stamp.at, task });
}

export function cancelTask(ledger: Ledger, holder: Holder, kind: Task["kind"]): void {
  ledger.outbox = ledger.outbox.filter((due) => due.holder !== holder || due.task.kind !== kind);
}

export function cancelWake(ledger: Ledger, holder: Holder): void {
  cancelTask(ledger, holder, "wake");
}

/** Runs leave each other's new tasks alone, so that two do not open the same issue. */
export const tasksDue = (ledger: Ledger, run: number, now: number): OutboxTask[] =>
  ledger.outbox.filter((due) => due.run === run || now - due.at > HEAD_START);

/** A pull request's sandbox follows its pushes, and is destroyed when the pull request closes. */
export function wakeSandbox(ledger: Ledger, holder: Holder, stamp: Stamp): void {
  const sandbox = holderFor("sandbox", holder);
  if (ledger.changes[sandbox]?.state === "open") enqueue(ledger, sandbox, { kind: "wake" }, stamp);
}
