// Tells what changed outside the engine from what changed in the code, by one plan's JSON.
import * as z from "zod";
import type { Scrubber } from "../scrubber.js";
import { Action, changedResources, objectName, scrubAddress, type ChangedResource } from "./json/changes.js";
import type { Change } from "./json/format.js";
import type { Plan } from "./json/parse.js";
import { changedPaths, childrenOf, hasMark, isMap, maskAt, valueAt, type Path, type Value } from "./json/values.js";
import { onlyRoutine, type CodeStatus } from "./recurring/recurs.js";
import type { PlanSummary } from "./summary.js";
import { describe, Shown, spell, upToFirstMark } from "./why.js";

export const REFRESH_ONLY = "-refresh-only";

const DriftedAttribute = z.object({
  path: z.string(),
  /** The value in the code or, in a refresh-only plan, in the state. */
  declared: Shown,
  live: Shown,
  /** Reverting the attribute replaces the object. */
  forces: z.boolean(),
});
export type DriftedAttribute = z.infer<typeof DriftedAttribute>;

const DriftedObject = z.object({
  address: z.string(),
  kind: z.enum(["changed", "deleted"]),
  /** The action that an apply of the plan would take on the object. */
  action: Action,
  attributes: z.array(DriftedAttribute),
  /** The plan does more than put the object back: it also sets a value that the state never had. */
  isEdited: z.literal(true).optional(),
});
export type DriftedObject = z.infer<typeof DriftedObject>;

/** The outside changes that a plan acts on. Ignored and computed attributes are noise, and are left out. */
export const Drift = z.object({
  objects: z.array(DriftedObject),
  /** Attributes that changed outside and feed other changes of the plan, which may be their knock-on effects. */
  causes: z.array(z.string()),
});
export type Drift = z.infer<typeof Drift>;

export const DriftClass = z.enum(["drifted", "unapplied"]);
export type DriftClass = z.infer<typeof DriftClass>;

export interface Reading {
  /** The scrubber must know the plan's own secrets. */
  scrubber: Scrubber;
  refreshOnly: boolean;
  /** Only addresses and paths may be shown. */
  addressesOnly: boolean;
}

/** A refresh-only plan lists no changes, yet its apply writes the drift to the state. That is what gets reviewed. */
export function withRefreshAsChanges(plan: Plan, flags: string[] = []): Plan {
  if (!flags.includes(REFRESH_ONLY)) return plan;
  const resource_changes = plan.resource_drift.map((resource) =>
    isGone(resource.change) ? { ...resource, change: { ...resource.change, actions: ["forget"] } } : resource,
  );
  return { ...plan, resource_changes };
}

/** Undefined where nothing that changed outside has a part in the plan. */
export function driftIn(plan: Plan, reading: Reading): Drift | undefined {
  if (plan.resource_drift.length === 0) return undefined;
  const outside = new Map(plan.resource_drift.map((resource) => [objectName(resource), resource.change]));
  const objects = changedResources(plan).flatMap((resource) => {
    const drift = outside.get(objectName(resource));
    const object = drift && driftedObject(resource, drift, reading);
    if (!object) return [];
    return !reading.refreshOnly && setsNewValue(resource.change, drift)
      ? { ...object, isEdited: true as const }
      : object;
  });
  const causes = reading.refreshOnly ? [] : causesIn(plan, reading.scrubber);
  return objects.length + causes.length > 0 ? { objects, causes } : undefined;
}

/** Classifies a plan by its changes alone. */
export function classOf(
  summary: PlanSummary,
  drift: Drift | undefined,
  refreshOnly: boolean,
  code: CodeStatus = "unrecorded",
): DriftClass | "clean" {
  if (!summary.hasChanges || (onlyRoutine(summary, code) && !drift?.objects.length)) return "clean";
  if (drift) return "drifted";
  // All that a refresh-only plan still holds here is outputs, and empty values that a provider has spelled differently.
  return refreshOnly && summary.counts.outputs === 0 ? "clean" : "unapplied";
}

const isGone = ({ actions }: Change): boolean => actions.join() === "delete";

/** Providers turn a null into an empty list, map or string at the first refresh. */
const isBlank = (value: Value): boolean =>
  value === null || value === "" || ((Array.isArray(value) || isMap(value)) && childrenOf(value).length === 0);

function differ(a: Value, b: Value): boolean {
  if (isBlank(a) && isBlank(b)) return false;
  if (Array.isArray(a) && Array.isArray(b))
    return a.length !== b.length || a.some((item, index) => differ(item, b[index] ?? null));
  if (isMap(a) && isMap(b))
    return Object.keys({ ...a, ...b }).some((key) => differ(valueAt(a, [key]), valueAt(b, [key])));
  return changedPaths(a, b, false).length > 0;
}

const movedAt = ({ before, after }: Change, path: Path): boolean => differ(valueAt(before, path), valueAt(after, path));

function driftedObject(resource: ChangedResource, drift: Change, reading: Reading): DriftedObject | undefined {
  const { action, change } = resource;
  const address = scrubAddress(objectName(resource), reading.scrubber);
  if (isGone(drift)) return { address, kind: "deleted", action, attributes: [] };
  if (action !== "update" && action !== "replace") return undefined;

  const paths = changedPaths(change.before, change.after, change.after_unknown)
    .filter((path) => maskAt(change.after_unknown, path) !== true && movedAt(drift, path))
    .map((path) => upToFirstMark(drift, upToFirstMark(change, path)));
  const distinct = [...new Map(paths.map((path) => [spell(path), path])).values()];
  const attributes = distinct.map((path) => driftedAttribute(change, drift, path, reading));
  return attributes.length > 0 ? { address, kind: "changed", action, attributes } : undefined;
}

function setsNewValue({ before, after, after_unknown }: Change, drift: Change): boolean {
  return changedPaths(before ?? drift.before, after, after_unknown).some((path) => {
    const planned = valueAt(after, path);
    // The state of a deleted object has the provider's defaults, where its plan has nothing.
    if (hasMark(maskAt(after_unknown, path)) || (isGone(drift) && isBlank(planned))) return false;
    return differ(valueAt(drift.before, path), planned);
  });
}

function driftedAttribute(change: Change, drift: Change, at: Path, reading: Reading): DriftedAttribute {
  const { path, before, after } = describe(change, at, reading.scrubber);
  const hidden =
    reading.addressesOnly || hasMark([maskAt(drift.before_sensitive, at), maskAt(drift.after_sensitive, at)]);
  const show = (value: Shown): Shown => (hidden ? { kind: "sensitive" } : value);
  const [declared, live] = reading.refreshOnly ? [before, after] : [after, before];
  const forces = change.replace_paths.some((steps) =>
    steps.every((step, depth) => depth >= at.length || step === at[depth]),
  );
  return { path, declared: show(declared), live: show(live), forces };
}

function causesIn(plan: Plan, scrubber: Scrubber): string[] {
  const causes = plan.relevant_attributes.flatMap(({ resource, attribute }) => {
    const path = attribute.filter((step) => typeof step === "string" || typeof step === "number");
    return plan.resource_drift
      .filter(
        ({ address, change }) => (address === resource || address.startsWith(`${resource}[`)) && movedAt(change, path),
      )
      .map(({ address, change }) => {
        const spelled = scrubber.scrub(spell(upToFirstMark(change, path)));
        return [scrubAddress(address, scrubber), spelled].filter(Boolean).join(".");
      });
  });
  return [...new Set(causes)].sort();
}
