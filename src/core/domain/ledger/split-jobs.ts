// With split jobs, one run does one wave of the work, and asks for a run to do the next.
import type { Refusal } from "../rules/refusal.js";
import type { StackRecord } from "./change.js";
import type { EventOf, Stamp } from "./events.js";
import type { Holder } from "./holder.js";
import { unsettledOf } from "./needs.js";
import { enqueue } from "./outbox.js";
import { isSettled, statusesOf } from "./stack-status.js";
import type { Ledger } from "./state.js";

export function order(
  ledger: Ledger,
  { holder, head, stacks, wave, by, job }: EventOf<"ordered">,
): Refusal | undefined {
  const pull = ledger.pulls[holder];
  if (pull?.state !== "open" || pull.head !== head) return { kind: "moved" };
  pull.order = { by, stacks, wave, run: job.run };
  return undefined;
}

/**
 * An order goes on only if its whole wave is settled, so a job that failed, or was cancelled, rejected or lost, ends it.
 * No stack is in two waves, so it always comes to an end.
 */
export function endLayer(ledger: Ledger, event: EventOf<"wave-ended">): undefined {
  const { holder, job, at } = event;
  const pull = ledger.pulls[holder];
  if (pull?.order?.run !== job.run) return;
  const { stacks, wave } = pull.order;
  const statuses = statusesOf(ledger, holder, at);
  const wentWell =
    wave.length > 0 && statuses.every(({ entry, status }) => !wave.includes(entry.name) || isSettled(status));

  const due = statuses.filter(({ status }) => status.kind === "ready" || status.kind === "stale");
  const next = due.filter(({ entry }) => stacks.includes(entry.name));
  // A preview that failed has nothing to compare with, so it needs a plan job first.
  const goesOn = wentWell && next.length > 0 && next.every(({ entry }) => entry.plan?.outcome !== "errored");
  pull.order = goesOn ? { ...pull.order, stacks: stacks.filter((name) => !wave.includes(name)) } : undefined;
  if (goesOn) return enqueue(ledger, holder, { kind: "wake", next: "layer" }, event);
  if (wentWell && due.some(({ status }) => status.kind === "stale")) enqueue(ledger, holder, { kind: "wake" }, event);
}

export const jobOf = ({ job }: Pick<StackRecord, "job">): string => job ?? "default";

/** Each GitHub environment gets a job for a branch's merges, and another whenever something has been applied since. */
export function visit(ledger: Ledger, holder: Holder, environment: string, stamp: Stamp): void {
  const pull = ledger.pulls[holder];
  if (pull?.state !== "open") return;
  const visited = (pull.visited = [...new Set([...(pull.visited ?? []), environment])]);
  const waiting = unsettledOf(ledger, holder, stamp.at).some((entry) => !visited.includes(jobOf(entry)));
  if (waiting) enqueue(ledger, holder, { kind: "wake" }, stamp);
}
