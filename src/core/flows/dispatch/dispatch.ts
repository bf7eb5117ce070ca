// Routes a request, and does this step's part of the operation: one job and split jobs run the same code.
import { NoSuchPull } from "../../adapters/github/pulls.js";
import { pullAt } from "../../domain/ledger/change.js";
import { holderOf } from "../../domain/ledger/holder.js";
import { partOf, type Action, type Part, type Step } from "../../domain/rules/actions.js";
import { ignored, isRefused, NOT_OURS, type Outcome } from "../../domain/rules/outcome.js";
import { placeOfOperation } from "../../domain/rules/place.js";
import { pullIn, splitOf, type Actionable, type Split } from "../../domain/rules/request.js";
import { actionFor, ACTIONS, routeCommand, routeEvent, type Operation } from "../../domain/rules/router.js";
import { lockPull } from "../changes/pull-request/lock.js";
import { publishPlans } from "../changes/pull-request/plan.js";
import { releaseDue } from "../maintenance/release.js";
import { NOTHING_LEFT } from "../pipeline/report.js";
import type { PipelinePorts, Ports, RepairPorts, SyncPorts } from "../ports.js";
import { reconcile } from "../sync/reconcile.js";
import { admit, commandFacts, commandIn, refuseRepeat } from "./admit.js";
import { buildMatrix } from "./matrix.js";
import { planJobStep } from "./plan-jobs.js";
import { runOperation } from "./run-operation.js";
import { refuseSelfReview } from "./self-review.js";
import { introduceScope, withOwnPart } from "./share.js";

export const NO_COMMAND = ignored("The comment is not a command.");

export async function dispatch(
  s: PipelinePorts & Ports<"authoring" | "isSplit" | "probes">,
  step: Step,
  request: Actionable,
): Promise<Outcome> {
  const split = splitOf(request);
  if (step === "plan-only" || step === "report") return planJobStep(s, step, request);
  if (split && step === "lock-release") return endSplitRun(s, request, split);

  const outcome = await routeAndPerform(s, step, request).catch(async (error: unknown) => {
    // A waiter may have been hidden since its turn came, and those behind it would wait for the sweep.
    if (error instanceof NoSuchPull && step === "root") await cleanUp(s, "release", request);
    throw error;
  });
  // A layer gets its jobs before anybody knows whether its new plans have changes.
  const isEmptyLayer = split && isRefused(outcome) && outcome.refusals.every(({ kind }) => kind === "nothing-to-apply");
  return isEmptyLayer && step === "apply-saved-plan" ? NOTHING_LEFT : outcome;
}

async function routeAndPerform(
  s: PipelinePorts & Ports<"authoring" | "isSplit" | "probes">,
  step: Step,
  request: Actionable,
): Promise<Outcome> {
  const pull = pullIn(request);
  const partFor = (owner: Action) =>
    partOf(step, owner, { onPull: pull !== undefined, split: splitOf(request) !== undefined });

  if (request.kind !== "command") {
    let outcome: Outcome = NOT_OURS;
    for (const operation of routeEvent(request)) {
      const next = await perform(s, partFor(ACTIONS[operation.kind]), step, request, operation);
      if (outcome === NOT_OURS || isRefused(next) || next.result !== "ignored") outcome = next;
    }
    if (outcome !== NOT_OURS) await introduceScope(s);
    return outcome;
  }

  const command = await commandIn(s, request, step !== "lock-release");
  if (!command || isRefused(command)) return command ?? NO_COMMAND;
  const part = partFor(actionFor(command.name, pull !== undefined));
  // Cleaning up needs nobody's permission.
  if (part === "none" || part === "release") return cleanUp(s, part, request);

  return withOwnPart(s, { request, command }, async (own) => {
    const given = await admit(s, own);
    if (isRefused(given)) return given;
    const operation = routeCommand(given, await commandFacts(s, given));
    if (isRefused(operation)) return operation;
    return (await refuseRepeat(s, request, operation)) ?? perform(s, part, step, request, operation);
  });
}

async function perform(
  s: PipelinePorts & Ports<"authoring" | "isSplit" | "probes">,
  part: Part,
  step: Step,
  request: Actionable,
  operation: Operation,
): Promise<Outcome> {
  const split = splitOf(request);
  const placed = (outcome: Outcome) =>
    isRefused(outcome) ? { ...outcome, place: placeOfOperation(operation) } : outcome;
  if (part === "run")
    return placed(
      (await refuseSelfReview(s, request, operation)) ?? (await runOperation(s, operation, step === "root")),
    );
  if (part === "matrix" && split) return placed(await buildMatrix(s, operation, split));
  if (part === "lock" && operation.kind === "plan") return lockPull(s, operation.request, operation.command);
  return cleanUp(s, part, request);
}

async function cleanUp(s: SyncPorts & RepairPorts, part: Part, request: Actionable): Promise<Outcome> {
  const pull = pullIn(request);
  return part === "release" && pull !== undefined ? releaseDue(s, pull) : NOT_OURS;
}

/** The last of a run's split jobs. Only this job's token can do the work that the other jobs had to leave. */
async function endSplitRun(
  s: PipelinePorts & Ports<"authoring" | "isSplit" | "probes">,
  request: Actionable,
  { nothingToPlan }: Split,
): Promise<Outcome> {
  const pull = pullIn(request);
  const holder = pull === undefined ? undefined : holderOf(pull);
  const known = holder !== undefined && nothingToPlan ? pullAt(await s.ledger.current(), holder) : undefined;
  if (holder && known?.state === "open") await publishPlans(s, holder, true);

  const outcome = await routeAndPerform(s, "lock-release", request);
  if (holder) await s.ledger.commit({ kind: "layer-ended", holder });
  await reconcile(s);
  return outcome;
}
