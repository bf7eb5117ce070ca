// What an apply has changed, as the history keeps it: addresses and actions, and no value.
import type { ApplyProgress } from "./apply-events.js";
import type { ObjectChange } from "./inventory.js";
import type { PlanSummary } from "./summary.js";

export const changesToMake = ({ changes }: PlanSummary): ObjectChange[] =>
  changes.flatMap(({ address, action, movedFrom }) => (action === "read" ? [] : { address, action, movedFrom }));

/** For an engine that has stopped at an error. It tells nothing of what changes the state alone, such as a move. */
export function changesMade(summary: PlanSummary, { done, notStarted }: ApplyProgress): ObjectChange[] {
  const [isDone, isUntouched] = [new Set(done), new Set(notStarted)];
  return changesToMake(summary).flatMap((change) =>
    isUntouched.has(change.address) ? [] : isDone.has(change.address) ? change : { ...change, unsure: true },
  );
}
