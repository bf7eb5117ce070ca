import type { Request } from "../core/domain/rules/request.js";
import type { Inputs } from "./inputs.js";
import type { JobVariables } from "./job.js";

/** Nobody without write access can cause one of these events. */
const EVENTS = ["schedule", "workflow_dispatch", "repository_dispatch", "push"];

export function driftRequest(inputs: Inputs, { GITHUB_EVENT_NAME: event, GITHUB_ACTOR: actor }: JobVariables): Request {
  if (!EVENTS.includes(event)) return { kind: "nothing", why: `Drift is not checked on the ${event} event.` };
  const { branch, "tag-query": query = "", "refresh-only": refreshOnly = false, "max-new-issues": cap = 0 } = inputs;
  return { kind: "drift", actor, branch, query, refreshOnly, cap, shard: inputs.shard ?? { index: 1, of: 1 } };
}
