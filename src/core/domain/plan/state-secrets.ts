// A value loses its sensitive mark in the stack that reads it. Only the state that it comes from still has the mark.
import * as z from "zod";
import { documentIn, lastDocumentIn } from "../json-document.js";
import { SHORTEST_SECRET } from "../printed-forms.js";
import { resourcesIn } from "./json/format.js";
import type { Plan } from "./json/parse.js";
import { changedPaths, childOf, childrenOf, isMap, valueAt, type Value } from "./json/values.js";
import { textsIn } from "./secrets.js";

const value = z.custom<Value>().default(null);
const Step = z.object({ type: z.string(), value });

/** A state as a backend keeps it, and as `state pull` prints it. An encrypted state has no `version`. */
const RawState = z.object({
  version: z.literal(4),
  outputs: z.record(z.string(), z.object({ value, sensitive: z.boolean().default(false) })).default({}),
  resources: z
    .array(
      z.object({
        type: z.string(),
        instances: z.array(z.object({ attributes: value, sensitive_attributes: z.array(z.array(Step)).default([]) })),
      }),
    )
    .nullish(),
});

/** What one `terraform_remote_state` has read, and from where. */
export interface StateRead {
  backend: string;
  config: Value;
  workspace: string;
  outputs: Value;
}

export interface StateSecrets {
  secrets: string[];
  /** The names of the outputs that are not sensitive. */
  plainOutputs: string[];
  reads: StateRead[];
}

export const REMOTE_STATE = "terraform_remote_state";

/** Undefined where the text is no state that planlock can read. */
export function parseState(json: string): StateSecrets | undefined {
  const state = RawState.safeParse(documentIn(json)).data;
  if (!state) return undefined;
  const outputs = Object.entries(state.outputs);
  const objects = (state.resources ?? []).flatMap(({ type, instances }) => instances.map((one) => ({ type, ...one })));
  const marked = objects.flatMap(({ attributes, sensitive_attributes: paths }) =>
    paths.map((path) => path.reduce((parent, step) => below(parent, untyped(step.value)), attributes)),
  );
  return {
    secrets: textsIn([marked, outputs.flatMap(([, output]) => (output.sensitive ? [output.value] : []))]),
    plainOutputs: outputs.flatMap(([name, { sensitive }]) => (sensitive ? [] : name)),
    reads: objects.flatMap(({ type, attributes }) => (type === REMOTE_STATE ? readOf(attributes) : [])),
  };
}

const below = (parent: Value, key: Value): Value =>
  typeof key === "string" || typeof key === "number" ? untyped(childOf(parent, key)) : parent;

/** A state keeps a value of no fixed type together with its type. */
function untyped(stored: Value): Value {
  if (!isMap(stored) || Object.keys(stored).sort().join() !== "type,value") return stored;
  const { type, value = null } = stored;
  return Array.isArray(type) || type === "string" || type === "number" || type === "bool" ? value : stored;
}

export function readOf(attributes: Value): StateRead {
  const [backend, workspace] = [below(attributes, "backend"), below(attributes, "workspace")];
  return {
    backend: typeof backend === "string" ? backend : "",
    config: below(attributes, "config"),
    workspace: typeof workspace === "string" && workspace ? workspace : "default",
    outputs: below(attributes, "outputs"),
  };
}

/** The reads among the values that `show -json` gives for a state, or for the state that a plan has refreshed. */
export const readsIn = ({ root_module }: Plan["planned_values"]): StateRead[] =>
  resourcesIn(root_module).flatMap(({ address, values }) =>
    address.includes(`data.${REMOTE_STATE}.`) ? readOf(values) : [],
  );

/** The outputs that were read, except those that their state shows to be plain. Without that state, none is. */
export const secretOutputs = ({ outputs }: StateRead, source?: StateSecrets): string[] =>
  textsIn(
    childrenOf(outputs).flatMap(([name, output]) => (source?.plainOutputs.includes(String(name)) ? [] : [output])),
  );

/** Whether an output of `outer` holds a value that its state has read from another, and so may pass a secret on. */
export function passesOn(outer: StateRead, inner: StateRead): boolean {
  const given = textsIn(outer.outputs);
  return textsIn(inner.outputs).some((text) => given.some((output) => output.includes(text)));
}

/** The sensitive values in what `output -json` has printed, or all its values if their marks are not to be trusted. */
export function secretsInOutputs(json: string, trustsMarks = true): string[] {
  const outputs = childrenOf((lastDocumentIn(json) as Value | undefined) ?? null).map(([, output]) => output);
  return textsIn(
    outputs.map((output) => (trustsMarks && childOf(output, "sensitive") === false ? null : childOf(output, "value"))),
  );
}

/** The values that these secrets take the place of. Once a password is rotated, no state marks the old one. */
export function replacedBy(secrets: string[], { resource_changes, output_changes }: Plan): string[] {
  const long = secrets.filter((secret) => secret.length >= SHORTEST_SECRET);
  if (long.length === 0) return [];
  const has = (texts: string[], secret: string) => texts.some((text) => text.includes(secret));
  return [...resource_changes.map(({ change }) => change), ...Object.values(output_changes)].flatMap((change) =>
    changedPaths(change.before, change.after, false).flatMap((path) => {
      const [before, after] = [textsIn(valueAt(change.before, path)), textsIn(valueAt(change.after, path))];
      const gainsSecret = long.some((secret) => has(after, secret) && !has(before, secret));
      return gainsSecret ? before.filter((text) => !after.includes(text)) : [];
    }),
  );
}
