// The outputs that a stack will have once its plan is applied. They hold secrets in clear, and travel only sealed.
import { stringify } from "lossless-json";
import * as z from "zod";
import type { Gap, OutputName } from "../plan/forecast.js";
import { changedResources } from "../plan/json/changes.js";
import type { Plan } from "../plan/json/parse.js";
import { readJson } from "../plan/json/reader.js";
import { childOf, childrenOf, hasMark, isMap, type Mask, type Value } from "../plan/json/values.js";
import { textsIn } from "../plan/secrets.js";
import type { Scrubber } from "../scrubber.js";
import { backendIdentity, spellingsOf } from "../stacks/backend.js";
import { likelyType } from "./likely-types.js";

const value = z.custom<Value>();

const Output = z.object({
  name: z.string(),
  value,
  unknown: value,
  /** In the engines' JSON notation. It is a guess unless the value is wholly known. */
  type: value,
  sensitive: z.boolean(),
  change: z.enum(["none", "added", "changed", "removed"]),
  /** Marks the parts that were strings before. */
  wasText: value,
});
export type Output = z.infer<typeof Output>;

const Setting = z.object({ name: z.string(), value: z.string(), fallback: z.string() });

const PlannedOutputs = z.object({
  stack: z.string(),
  dir: z.string(),
  /** The state's identity, and the ways in which a reader names it. */
  identity: z.string().optional(),
  spellings: z.array(z.object({ backend: z.string(), workspace: z.string(), settings: z.array(Setting) })),
  outputs: z.array(Output),
  changesObjects: z.boolean(),
  /** The texts above that the planning job knew as secrets. A value may be one without having the mark. */
  secrets: z.array(z.string()),
});
export type PlannedOutputs = z.infer<typeof PlannedOutputs>;

/** What a stack is to be planned on, while stacks that it depends on have yet to be applied. */
export interface Awaited {
  /** The outputs of those stacks, as far as they could be had. */
  direct: PlannedOutputs[];
  /** Those of the stacks before them, which Terragrunt reads on its way. */
  further: PlannedOutputs[];
  gaps: Gap[];
}

interface Whose {
  name: string;
  dir: string;
  workspace: string;
  backend: { type: string; config: Record<string, unknown> };
}

export function plannedOutputs(plan: Plan, { name: stack, dir, workspace, backend }: Whose, scrubber: Scrubber) {
  const outputs = Object.entries(plan.output_changes).flatMap(([name, change]): Output | [] => {
    const { before, after, after_unknown: unknown } = change;
    const isGone = after === null && !hasMark(unknown);
    // A state does not keep an output that is null.
    if (isGone && before === null) return [];
    const isSame = change.actions.join() === "no-op";
    const planned = plan.planned_values.outputs[name];
    const type = planned?.type ?? likelyType(after, unknown, plan.prior_state.values.outputs[name]?.type ?? null);
    return {
      ...{ name, value: after, unknown, type, wasText: textsMarked(before) },
      sensitive: hasMark(change.after_sensitive) || planned?.sensitive === true,
      change: isGone ? "removed" : isSame ? "none" : before === null ? "added" : "changed",
    };
  });
  const spellings = spellingsOf(backend.type, backend.config, workspace);
  const texts = [
    ...textsIn(outputs.map((output) => output.value)),
    ...spellings.flatMap(({ settings }) => settings.map((setting) => setting.value)),
  ];
  return {
    ...{ stack, dir, spellings, outputs },
    identity: backendIdentity(backend.type, backend.config, workspace),
    changesObjects: changedResources(plan).some(({ action }) => action !== "read"),
    secrets: texts.filter((text) => scrubber.scrub(text) !== text),
  } satisfies PlannedOutputs;
}

function textsMarked(value: Value): Mask {
  if (Array.isArray(value)) return value.map(textsMarked);
  if (!isMap(value)) return typeof value === "string";
  return Object.fromEntries(childrenOf(value).map(([key, child]) => [key, textsMarked(child)]));
}

export const changedIn = ({ outputs }: PlannedOutputs): Output[] => outputs.filter(({ change }) => change !== "none");

export const changesOutputs = (upstream: PlannedOutputs): boolean => changedIn(upstream).length > 0;

/** A state that has no outputs yet may not exist, and reading it would then fail. */
export const mayLackState = ({ outputs }: PlannedOutputs): boolean => outputs.every(({ change }) => change === "added");

/** The keys of a map that is partly unknown. The plan's JSON leaves an unknown value's key out of the map itself. */
export const keysOf = (map: Value, unknown: Mask): string[] => [
  ...new Set([
    ...childrenOf(map).map(([key]) => String(key)),
    ...childrenOf(unknown).flatMap(([key]) => (hasMark(childOf(unknown, key)) ? String(key) : [])),
  ]),
];

export const writeOutputs = (outputs: PlannedOutputs): Buffer => Buffer.from(stringify(outputs) ?? "");

export const readOutputs = (json: Buffer): PlannedOutputs | undefined => PlannedOutputs.safeParse(readJson(json)).data;

export const removedIn = (upstreams: PlannedOutputs[]): OutputName[] =>
  upstreams.flatMap(({ stack, outputs }) =>
    outputs.flatMap(({ name, change }) => (change === "removed" ? { stack, output: name } : [])),
  );

export const hasUnknowns = ({ outputs }: PlannedOutputs): boolean => outputs.some(({ unknown }) => hasMark(unknown));

export const withoutMarks = (upstream: PlannedOutputs): PlannedOutputs => ({
  ...upstream,
  outputs: upstream.outputs.map((output) => ({ ...output, sensitive: false })),
});
