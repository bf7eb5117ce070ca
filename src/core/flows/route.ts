import { actionFor, type Action } from "../domain/rules/actions.js";
import { ignored, NOT_OURS, type Outcome } from "../domain/rules/outcome.js";
import type { Actionable } from "../domain/rules/request.js";
import { admit, commandIn, type CommandRequest } from "./admit.js";
import { runCommand } from "./commands.js";
import { checkDrift } from "./drift/check.js";
import { lockPull } from "./locking/lock.js";
import { baseMoved, releaseDue } from "./locking/release.js";
import { sweep } from "./locking/sweep.js";
import { afterPush } from "./merges/branches.js";
import { verifyGroup } from "./merges/merge-group.js";
import { planPull } from "./plan/plan.js";
import type { Services } from "./services.js";

/** Gives a request to its flow, if it is this action's to carry out. */
export async function route(s: Services, action: Action, request: Actionable): Promise<Outcome> {
  const acts = (as: Action) => action === "root" || action === as;
  switch (request.kind) {
    case "command":
      return routeCommand(s, action, request);
    case "drift":
      return action === "drift-check" ? checkDrift(s, request) : NOT_OURS;
    case "sweep":
      return acts("lock-release") ? sweep(s) : NOT_OURS;
    case "push": {
      const gates = acts("lock-release") ? await baseMoved(s, request.branch) : NOT_OURS;
      return (acts("apply-saved-plan") ? await afterPush(s, request.branch, request) : undefined) ?? gates;
    }
    case "merge-group":
      return acts("plan") ? verifyGroup(s, request) : NOT_OURS;
    case "close":
      return acts("lock-release") ? releaseDue(s, request.pull) : NOT_OURS;
    case "change":
      if (acts("plan")) return planPull(s, request, undefined, action === "root");
      if (action === "lock-acquire") return lockPull(s, request);
      return action === "lock-release" ? releaseDue(s, request.pull) : NOT_OURS;
  }
}

async function routeCommand(s: Services, action: Action, request: CommandRequest): Promise<Outcome> {
  const command = await commandIn(s, request, action !== "lock-release");
  if (!command || !("name" in command)) return command ?? ignored("The comment is not a command.");

  const { pull } = request;
  const owner = actionFor(command.name, pull !== undefined);
  if (action !== "root" && action !== owner && !(action === "lock-acquire" && owner === "plan")) {
    const cleansUp = action === "lock-release" && (owner === "plan" || owner === "apply-saved-plan");
    return cleansUp && pull !== undefined ? releaseDue(s, pull) : NOT_OURS;
  }
  const order = await admit(s, { request, command });
  if (!("command" in order)) return order;
  return runCommand(s, order, action === "root" ? "both" : action === "plan" ? "plan" : "lock");
}
