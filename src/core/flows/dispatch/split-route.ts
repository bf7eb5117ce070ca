import { isDestination } from "../../domain/config/branches.js";
import { holderFor, holderOf } from "../../domain/ledger/holder.js";
import { actionFor, type Action } from "../../domain/rules/actions.js";
import { refuseUnusedOptions } from "../../domain/rules/issue-commands.js";
import { ignored, NOT_OURS, type Outcome } from "../../domain/rules/outcome.js";
import type { Actionable, Split } from "../../domain/rules/request.js";
import { namedIn } from "../pipeline/approve.js";
import type { Services } from "../ports.js";
import { reconcile } from "../sync/reconcile.js";
import { holderAt } from "../sync/threads.js";
import { admit, commandIn, type CommandRequest } from "./admit.js";
import { pullWorkOf, REFRESH_ONLY } from "./commands.js";
import { handOutApplies, handOutCommand, handOutGroup, handOutMerges, handOutPlans, handOutWhole } from "./matrix.js";
import { planBatch, report, type PlanWork } from "./plan-jobs.js";
import { route } from "./route.js";

/** `plan-only` is `actions/plan` with `publish: false`. */
export type Step = Action | "plan-only";

/** Where a request came from `actions/discover`, the work is shared among the jobs of a run. */
export async function routeSplit(s: Services, step: Step, request: Actionable, split: Split): Promise<Outcome> {
  switch (step) {
    case "lock-acquire":
      return (await handOut(s, request, split)) ?? route(s, step, request);
    case "plan-only":
    case "report": {
      const work = planWorkOf(request, split);
      return work ? (step === "report" ? report : planBatch)(s, work, split) : NOT_OURS;
    }
    case "lock-release": {
      const pull = "pull" in request ? request.pull : undefined;
      const outcome = await route(s, step, request);
      if (pull !== undefined) await s.books.commit({ kind: "wave-ended", holder: holderOf(pull) });
      // The other jobs have left their wake-ups and lock records to this one.
      await reconcile(s);
      return outcome;
    }
    case "apply-saved-plan": {
      const outcome = await route(s, step, request);
      // A layer is handed out before anybody knows whether its new plans have changes.
      const isEmpty = "refusals" in outcome && outcome.refusals.every(({ kind }) => kind === "nothing-to-apply");
      return isEmpty ? { result: "no-changes", summary: "Nothing is left for this job to apply." } : outcome;
    }
    default:
      return route(s, step, request);
  }
}

function planWorkOf(request: Actionable, { ticket, group }: Split): PlanWork | undefined {
  if (request.kind === "merge-group") return group && request;
  if (request.kind !== "change" && request.kind !== "command") return undefined;
  return ticket === undefined || request.pull === undefined ? undefined : { ...request, pull: request.pull };
}

/** Undefined where no matrix job is needed. */
async function handOut(s: Services, request: Actionable, split: Split): Promise<Outcome | undefined> {
  switch (request.kind) {
    case "change":
      return handOutPlans(s, request, undefined, split);
    case "merge-group":
      return handOutGroup(s, request, split);
    case "command":
      return handOutForCommand(s, request, split);
    case "push": {
      if (!isDestination(s.rules, request.branch, s.defaultBranch)) return undefined;
      if (s.rules.mode === "after-merge") return handOutMerges(s, request.branch, request);
      return (await s.books.current()).pulls[holderFor("train", request.branch)]?.outstanding
        ? handOutWhole("train")
        : undefined;
    }
    default:
      return undefined;
  }
}

async function handOutForCommand(s: Services, asked: CommandRequest, split: Split): Promise<Outcome | undefined> {
  const read = await commandIn(s, asked, false);
  if (!read || !("name" in read)) return undefined;
  const owner = actionFor(read.name, asked.pull !== undefined);
  if (owner !== "plan" && owner !== "apply-saved-plan") return undefined;
  const order = await admit(s, { request: asked, command: read });
  if (!("command" in order)) return order;

  const {
    command,
    request: { thread },
  } = order;
  const work = pullWorkOf(order);
  if (!work) {
    if (thread === undefined && command.name === "apply" && s.rules.mode !== "before-merge")
      return refuseUnusedOptions(command, undefined) ?? handOutBranches(s);
    return handOutCommand(s, thread === undefined ? undefined : await holderAt(s, thread), command);
  }
  if (owner === "plan") return command.refreshOnly ? REFRESH_ONLY : handOutPlans(s, work, command, split);
  if (command.name === "sandbox") return handOutWhole("sandbox");

  const holder = holderOf(work.pull);
  const rollback = (await s.books.current()).pulls[holderFor("rollback", holder)]?.stacks ?? [];
  const isOwnApply = command.name === "apply" && namedIn(command, rollback).length === 0;
  return isOwnApply ? handOutApplies(s, work, command, split) : handOutCommand(s, holder, command);
}

async function handOutBranches(s: Services): Promise<Outcome> {
  if (s.rules.mode === "train") return handOutWhole("train");
  for (const branch of new Set([s.defaultBranch, ...Object.keys((await s.books.current()).branches)])) {
    const outcome = isDestination(s.rules, branch, s.defaultBranch) ? await handOutMerges(s, branch) : undefined;
    if (outcome) return outcome;
  }
  return ignored("No branch has anything to apply.");
}
