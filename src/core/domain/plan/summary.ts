import * as z from "zod";
import type { Scrubber } from "../scrubber.js";
import { Counts } from "./counts.js";
import { FailedCheck, failedChecks } from "./failed-checks.js";
import { OutputName } from "./forecast.js";
import {
  Action,
  changedOutputs,
  changedResources,
  invocationName,
  movedFrom,
  objectName,
  riskiestFirst,
  scrubAddress,
  type ChangedResource,
} from "./json/changes.js";
import type { Plan } from "./json/parse.js";
import { Hides } from "./recurring/recurs.js";
import { secretsIn } from "./secrets.js";
import { Why, whyOf } from "./why.js";

const PlannedChange = z.object({
  address: z.string(),
  deposed: z.string().optional(),
  action: Action,
  why: Why.optional(),
  /** Set on a replacement under `create_before_destroy`. */
  createsFirst: z.literal(true).optional(),
  /** Set on a replacement under `destroy = false`: the old object leaves the state, and lives on. */
  keepsOld: z.literal(true).optional(),
  imported: z.literal(true).optional(),
  movedFrom: z.string().optional(),
  /** On an invocation: the resource whose change triggers it. */
  triggeredBy: z.string().optional(),
  /** Set on a change that every plan has. Only the plan's source can show that. */
  recurs: Hides.optional(),
  /** In a forecast: the changed outputs that lead to a destroy or a replacement. */
  follows: z.array(OutputName).optional(),
});
export type PlannedChange = z.infer<typeof PlannedChange>;

export const PlanSummary = z.object({
  counts: Counts,
  /** Riskiest first. */
  changes: z.array(PlannedChange),
  /** Planning failed part of the way, so the changes are incomplete even where there are none. */
  errored: z.boolean(),
  hasChanges: z.boolean(),
  /**
   * The parts of the plan that planlock does not understand, and so cannot have reviewed. Such a plan must not be
   * applied.
   */
  unsupported: z.array(z.string()),
  /** Absent where no check fails. */
  failedChecks: z.array(FailedCheck).optional(),
});
export type PlanSummary = z.infer<typeof PlanSummary>;

/** Summarises a plan, with the scrubber's secrets and the plan's own masked. */
export function summarise(plan: Plan, known: Scrubber, recurring = new Map<string, Hides>()): PlanSummary {
  const scrubber = known.with(secretsIn(plan));
  const resources = changedResources(plan);
  const outputs = changedOutputs(plan);
  const recurs = (name: string) => recurring.has(name) && { recurs: recurring.get(name) };

  const changes: PlannedChange[] = [
    ...resources.map((resource) => ({ ...describeResource(resource, scrubber), ...recurs(objectName(resource)) })),
    ...plan.action_invocations.map(({ address, lifecycle_action_trigger: trigger }) => ({
      address: scrubAddress(address, scrubber),
      action: "invoke" as const,
      ...(trigger && { triggeredBy: scrubAddress(trigger.triggering_resource_address, scrubber) }),
      ...recurs(invocationName(address, trigger?.triggering_resource_address)),
    })),
    ...outputs.map(({ address, action }) => ({ address, action, ...recurs(address) })),
  ].sort(riskiestFirst);

  const unsupported = [
    ...[...resources, ...outputs]
      .filter(({ action }) => action === "unknown")
      .map((object) => `${objectName(object)} has the unknown action [${object.change.actions.join(", ")}]`),
    ...plan.deferred_changes.map((entry) => `${entry.resource_change?.address ?? "a change"} is deferred`),
    ...plan.deferred_action_invocations.map(() => "an action is deferred"),
  ].map((problem) => scrubAddress(problem, scrubber));

  const hasChanges = changes.length > 0 || unsupported.length > 0;
  const summary = { counts: countsOf(changes), changes, errored: plan.errored, hasChanges, unsupported };
  const failed = failedChecks(plan, scrubber);
  return failed.length > 0 ? { ...summary, failedChecks: failed } : summary;
}

function describeResource(resource: ChangedResource, scrubber: Scrubber): PlannedChange {
  const { action, deposed, change } = resource;
  const why = whyOf(resource, scrubber);
  const previous = movedFrom(resource);
  return {
    address: scrubAddress(resource.address, scrubber),
    action,
    ...(deposed && { deposed }),
    ...(why && { why }),
    ...(action === "replace" && change.actions[0] === "create" && { createsFirst: true }),
    ...(action === "replace" && change.actions.includes("forget") && { keepsOld: true }),
    ...(change.importing !== null && { imported: true }),
    ...(previous && { movedFrom: scrubAddress(previous, scrubber) }),
  };
}

export function countsOf(changes: PlannedChange[]): Counts {
  const doing = (action: Action) => changes.filter((change) => change.action === action).length;
  return {
    create: doing("create"),
    update: doing("update"),
    replace: doing("replace"),
    delete: doing("delete"),
    import: changes.filter((change) => change.imported).length,
    move: changes.filter((change) => change.movedFrom && change.action !== "read").length,
    forget: doing("forget"),
    outputs: doing("output"),
    invoke: doing("invoke"),
  };
}

/** The addresses that a plan changes, without their keys. These appear in the code, so they are no secret. */
export const publicNamesIn = ({ changes }: PlanSummary): string[] =>
  changes.map(({ address }) => address.replace(/\[("(\\.|[^"\\])*"|\d+)\]/g, " "));
