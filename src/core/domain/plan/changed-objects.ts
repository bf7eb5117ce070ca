import type { Item, Items } from "./closure/items.js";
import { allSourceOf, unshownOfInvocation, unshownOfResource } from "./closure/unshown.js";
import { changedOutputs, changedResources, movedFrom, objectName, type Action } from "./json/changes.js";
import type { Invocation } from "./json/format.js";
import type { Plan } from "./json/parse.js";
import { childOf, hasMark } from "./json/values.js";
import { changedAttributes, changesOf, courseOf, type Values } from "./shown.js";

/** All the facts that identify one change. They include values in clear. */
export interface ChangedObject {
  name: string;
  /** Tells apart the invocations of one action. */
  trigger?: Invocation["lifecycle_action_trigger"];
  action: Action;
  course: object;
  attributes: Map<string, object>;
  unshown: Item[];
  /** The part of `course` that stays if an update takes the place of a replacement. */
  identity: object;
  /** The engine's own actions, whose order tells one kind of replacement from another. */
  actions: string[];
  values: Pick<Values, "before" | "after" | "after_unknown">;
  /** What `unshown` would be if no value were known. */
  source: () => Item[];
}

export const changedObjects = (plan: Plan, items: Items): ChangedObject[] => [
  ...changedResources(plan).map((resource) => {
    const { change } = resource;
    const whose = { provider: resource.provider_name, movedFrom: movedFrom(resource) };
    return {
      name: objectName(resource),
      action: resource.action,
      course: { ...courseOf(change), ...whose },
      attributes: changedAttributes(change),
      unshown: unshownOfResource(items, resource),
      identity: { ...whose, importing: change.importing, id: childOf(change.before, "id") },
      actions: change.actions,
      values: change,
      source: () => allSourceOf(items, resource),
    };
  }),
  ...changedOutputs(plan).map(({ address, action, change }) => {
    const { before, after, after_unknown } = change;
    const source = () => [items.output(items.root, address.slice("output.".length))];
    return {
      name: address,
      action,
      course: { actions: change.actions },
      attributes: new Map([["value", changesOf(change)]]),
      unshown: hasMark(after_unknown) ? source() : [],
      identity: {},
      actions: [],
      values: { before: { value: before }, after: { value: after }, after_unknown: { value: after_unknown } },
      source,
    };
  }),
  ...plan.action_invocations.map((invocation) => {
    const values = { before: null, after: invocation.config_values, after_unknown: invocation.config_unknown };
    const course = { provider: invocation.provider_name };
    return {
      name: invocation.address,
      trigger: invocation.lifecycle_action_trigger,
      action: "invoke" as const,
      course,
      attributes: changedAttributes({
        ...values,
        before_sensitive: false,
        after_sensitive: invocation.config_sensitive,
      }),
      unshown: unshownOfInvocation(items, invocation),
      identity: course,
      actions: [],
      values,
      source: () => unshownOfInvocation(items, { ...invocation, config_unknown: true }),
    };
  }),
];
