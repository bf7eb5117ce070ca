// The parts of `show -json` that planlock reads, under the engines' own names.
import * as z from "zod";
import type { Value } from "./values.js";

/** Whatever the JSON parser made is a `Value`, so attribute values are not walked a second time. */
const value = z.custom<Value>().default(null);
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);
const mapOf = <Item extends z.ZodType>(item: Item) => z.record(z.string(), item).default({});

const Change = z.object({
  actions: z.array(z.string()),
  before: value,
  after: value,
  after_unknown: value,
  before_sensitive: value,
  after_sensitive: value,
  replace_paths: listOf(z.array(value)),
  importing: value,
});
export type Change = z.infer<typeof Change>;

const ResourceChange = z.object({
  address: z.string(),
  previous_address: z.string().optional(),
  deposed: z.string().optional(),
  mode: z.string().default("managed"),
  type: z.string().default(""),
  provider_name: z.string().optional(),
  action_reason: z.string().optional(),
  change: Change,
});
export type ResourceChange = z.infer<typeof ResourceChange>;

const Invocation = z.object({
  address: z.string(),
  provider_name: z.string().optional(),
  config_values: value,
  config_sensitive: value,
  config_unknown: value,
  lifecycle_action_trigger: z.looseObject({ triggering_resource_address: z.string() }).optional(),
});
export type Invocation = z.infer<typeof Invocation>;

const Checked = z.object({ address: z.object({ to_display: z.string() }), status: z.string() });
const Check = Checked.extend({
  instances: listOf(Checked.extend({ problems: listOf(z.object({ message: z.string().default("") })) })),
});

const StateResource = z.object({
  address: z.string().default(""),
  mode: z.string().default("managed"),
  values: value,
  sensitive_values: value,
});
export type StateResource = z.infer<typeof StateResource>;

interface StateModule {
  resources: StateResource[];
  child_modules: StateModule[];
}
const StateModule: z.ZodType<StateModule> = z.lazy(() =>
  z.object({ resources: listOf(StateResource), child_modules: listOf(StateModule) }),
);

const StateValues = z.object({
  outputs: mapOf(z.object({ sensitive: z.boolean().default(false), value, type: z.custom<Value>().optional() })),
  root_module: StateModule.prefault({}),
});

export const PlanFormat = z.object({
  terraform_version: z.string().default("unknown"),
  timestamp: z.string().optional().catch(undefined),
  errored: z.boolean().default(false),
  variables: mapOf(z.object({ value })),
  resource_changes: listOf(ResourceChange),
  resource_drift: listOf(ResourceChange),
  relevant_attributes: listOf(z.object({ resource: z.string(), attribute: z.array(value).catch([]) })),
  output_changes: mapOf(Change),
  action_invocations: listOf(Invocation),
  deferred_changes: listOf(z.object({ resource_change: ResourceChange.optional() })),
  deferred_action_invocations: listOf(value),
  checks: listOf(Check),
  planned_values: StateValues.prefault({}),
  prior_state: z.object({ values: StateValues.prefault({}) }).prefault({}),
  configuration: value,
});

export const resourcesIn = (module: StateModule): StateResource[] =>
  module.resources.concat(module.child_modules.flatMap(resourcesIn));
