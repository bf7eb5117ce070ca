import { actionFor, type Action } from "../../domain/rules/actions.js";
import { ignored, NOT_OURS, type Outcome } from "../../domain/rules/outcome.js";
import type { Actionable } from "../../domain/rules/request.js";
import { checkDrift } from "../changes/drift/check.js";
import { verifyGroup } from "../changes/merge-group/merge-group.js";
import { lockPull } from "../changes/pull-request/lock.js";
import { planPull } from "../changes/pull-request/plan.js";
import { baseMoved, releaseDue } from "../maintenance/release.js";
import { sweep } from "../maintenance/sweep.js";
import type { Services } from "../ports.js";
import { admit, commandIn, type CommandRequest } from "./admit.js";
import { afterPush } from "./branches.js";
import { runCommand } from "./commands.js";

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
