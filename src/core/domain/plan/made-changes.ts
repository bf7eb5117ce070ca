// What an apply has changed, as the history keeps it: addresses and actions, and no value.
import { Scrubber } from "../scrubber.js";
import * as z from "zod";
import type { ApplyProgress } from "./apply-events.js";
import { scrubAddress } from "./json/changes.js";
import { resourcesIn } from "./json/format.js";
import type { Plan } from "./json/parse.js";
import { Inventory, objectsIn, type ObjectChange } from "./inventory.js";
import type { PlanSummary } from "./summary.js";

export const changesToMake = ({ changes }: PlanSummary): ObjectChange[] =>
  changes.flatMap(({ address, action, movedFrom, imported }) =>
    action === "read" ? [] : { address, action, movedFrom, imported },
  );

/** For an engine that has stopped at an error. It tells nothing of what changes the state alone, such as a move. */
export function changesMade(summary: PlanSummary, { done, notStarted }: ApplyProgress): ObjectChange[] {
  const [isDone, isUntouched] = [new Set(done), new Set(notStarted)];
  return changesToMake(summary).flatMap((change) =>
    isUntouched.has(change.address) ? [] : isDone.has(change.address) ? change : { ...change, unsure: true },
  );
}

/** What an apply may add to its state, and drop from it. */
export const AtStake = z.object({ adds: z.array(z.string()), drops: z.array(z.string()) });
export type AtStake = z.infer<typeof AtStake>;

/** An apply also saves its plan's refresh, and so drops from the state `before` it whatever is gone from the cloud. */
export function addressesAtStake(
  plan: Plan,
  summary: PlanSummary,
  before: Inventory | undefined,
  scrubber: Scrubber,
): AtStake {
  const living = new Set(
    resourcesIn(plan.prior_state.values.root_module).map(({ address }) => scrubAddress(address, scrubber)),
  );
  const gone = (before ? objectsIn(before) : []).filter(({ address }) => !living.has(address));
  const changes = changesToMake(summary);
  const dropped = changes.filter(({ action }) => ["delete", "replace", "forget"].includes(action));
  return { adds: changes.map(({ address }) => address), drops: [...dropped, ...gone].map(({ address }) => address) };
}
