import { LosslessNumber } from "lossless-json";
import { documentIn } from "../json-document.js";
import { PlanFormat, resourcesIn, type Change } from "./json/format.js";
import type { Plan } from "./json/parse.js";
import {
  childOf,
  childrenOf,
  leavesOf,
  markedPaths,
  valueAt,
  type Mask,
  type Value,
  type ValueMap,
} from "./json/values.js";

/**
 * Every value that is marked sensitive anywhere in the plan. The engine hides these where they are marked, but a
 * copy can lose the mark, as `terraform_data.output` does, and then prints in clear.
 */
export function secretsIn(plan: Plan): string[] {
  const deferred = plan.deferred_changes.flatMap((entry) => entry.resource_change ?? []);
  const resources = [...plan.resource_changes, ...plan.resource_drift, ...deferred];
  const states = [plan.prior_state.values, plan.planned_values];
  const given = Object.fromEntries(Object.entries(plan.variables).map(([name, { value }]) => [name, value]));

  const marked = [
    resources.map(({ change }) => markedInChange(change)),
    Object.values(plan.output_changes).map(markedInChange),
    plan.action_invocations.map((invocation) => markedIn(invocation.config_values, invocation.config_sensitive)),
    states.flatMap((state) => resourcesIn(state.root_module)).map((it) => markedIn(it.values, it.sensitive_values)),
    states.flatMap((state) => Object.values(state.outputs)).map((output) => markedIn(output.value, output.sensitive)),
    sensitiveVariables(childOf(plan.configuration, "root_module"), given),
  ];
  return textsIn(marked);
}

/** Each string and number in a value, once. */
export const textsIn = (value: Value): string[] => [...new Set(leavesOf(value).flatMap(textsOf))];

const markedIn = (value: Value, mask: Mask): Value[] => markedPaths(mask).map((path) => valueAt(value, path));

/** A value that has just lost or gained its mark is as secret on the other side. */
const markedInChange = ({ before, after, before_sensitive, after_sensitive }: Change): Value[] =>
  [before, after].flatMap((value) => [markedIn(value, before_sensitive), markedIn(value, after_sensitive)]);

/** Variables carry no marks: only the configuration says which are sensitive. */
function sensitiveVariables(module: Value, given: ValueMap): Value[] {
  const own = childrenOf(childOf(module, "variables"))
    .filter(([, variable]) => childOf(variable, "sensitive") === true)
    .map(([name, variable]) => [childOf(variable, "default"), childOf(given, name)]);
  const called = childrenOf(childOf(module, "module_calls")).map(([, call]) => {
    const constants = childrenOf(childOf(call, "expressions")).map(
      ([name, expression]) => [name, childOf(expression, "constant_value")] as const,
    );
    return sensitiveVariables(childOf(call, "module"), Object.fromEntries(constants));
  });
  return [own, called];
}

function textsOf(leaf: Value): string[] {
  if (typeof leaf === "number" || leaf instanceof LosslessNumber) return [leaf.toString()];
  if (typeof leaf !== "string" || leaf === "") return [];
  // The engine prints a string that holds JSON as `jsonencode(...)`, one value to a line.
  const document = documentIn(leaf) as Value | undefined;
  return [leaf, ...leavesOf(document ?? null).flatMap(textsOf)];
}

/** `show -json` of a state, as a plan that leads to it. Undefined where the text is anything else. */
export function stateAsPlan(json: string): Plan | undefined {
  const document = documentIn(json) as Value | undefined;
  const data = document && PlanFormat.safeParse({ planned_values: childOf(document, "values") ?? {} }).data;
  return data ? { ...data, engineVersion: data.terraform_version } : undefined;
}
