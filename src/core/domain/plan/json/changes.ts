// Decides what counts as a change. The summary, the diffs and the fingerprint all ask here, so they cannot disagree.
import * as z from "zod";
import type { Scrubber } from "../../scrubber.js";
import type { Change, ResourceChange } from "./format.js";
import type { Plan } from "./parse.js";

/** Riskiest first. `import` and `move` are an object's action only where nothing else happens to it. */
export const Action = z.enum([
  "unknown",
  "delete",
  "replace",
  "forget",
  "invoke",
  "update",
  "create",
  "import",
  "move",
  "output",
  "read",
]);
export type Action = z.infer<typeof Action>;

export const riskiestFirst = (a: { action: Action }, b: { action: Action }): number =>
  Action.options.indexOf(a.action) - Action.options.indexOf(b.action);

export type ChangedResource = ResourceChange & { action: Action };

export function changedResources(plan: Plan): ChangedResource[] {
  return plan.resource_changes.flatMap((resource) => {
    const action = actionOf(resource);
    return action ? { ...resource, action } : [];
  });
}

export function changedOutputs(plan: Plan): { address: string; action: Action; change: Change }[] {
  return Object.entries(plan.output_changes)
    .filter(([, change]) => change.actions.join() !== "no-op")
    .map(([name, change]) => ({
      address: `output.${name}`,
      action: ["create", "update", "delete"].includes(change.actions.join()) ? "output" : "unknown",
      change,
    }));
}

function actionOf(resource: ResourceChange): Action | undefined {
  const actions = resource.change.actions.join();
  const isData = resource.mode === "data";
  // OpenTofu 1.11 lists each ephemeral resource. Every plan and apply opens it, and nothing of it is kept.
  if (resource.mode === "ephemeral" && actions === "open") return undefined;
  switch (actions) {
    case "no-op":
      if (resource.change.importing !== null) return "import";
      return !isData && movedFrom(resource) ? "move" : undefined;
    case "read":
      // A check block's data source is read again on every plan, so it would never let one be empty.
      return resource.action_reason === "read_because_check_nested" ? undefined : "read";
    case "delete":
      // Old engines list a data source that leaves the state, though nothing is destroyed.
      return isData ? undefined : "delete";
    case "create":
    case "update":
    case "forget":
      return actions;
    case "delete,create":
    case "create,delete":
    case "forget,create":
    case "create,forget":
      return "replace";
    default:
      return "unknown";
  }
}

export const movedFrom = ({ address, previous_address }: ResourceChange): string | undefined =>
  previous_address === address ? undefined : previous_address;

/**
 * An address is not unique, since a deposed object shares it. This name is unique, and is the one in the engine's text.
 */
export const objectName = ({ address, deposed }: { address: string; deposed?: string }): string =>
  deposed ? `${address} (deposed object ${deposed})` : address;

/** One action can be invoked for several resources. */
export const invocationName = (address: string, triggeredBy?: string): string =>
  triggeredBy ? `${address} (for ${triggeredBy})` : address;

/**
 * Only an address's keys come from values. Its names are source code, and a sensitive parameter that happens to be
 * "main" must not hide which database is destroyed.
 */
export const scrubAddress = (address: string, scrubber: Pick<Scrubber, "scrub">): string =>
  address.replace(/"(?:[^"\\]|\\.)*"/g, (key) => scrubber.scrub(key));
