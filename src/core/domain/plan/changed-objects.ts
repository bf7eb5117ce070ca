import type { Item, Items } from "./closure/items.js";
import { unshownOfInvocation, unshownOfResource } from "./closure/unshown.js";
import { changedOutputs, changedResources, movedFrom, objectName, type Action } from "./json/changes.js";
import type { Invocation } from "./json/format.js";
import type { Plan } from "./json/parse.js";
import { hasMark } from "./json/values.js";
import { changedAttributes, changesOf, courseOf } from "./shown.js";

/** All the facts that identify one change. They include values in clear. */
export interface ChangedObject {
  name: string;
  /** Tells apart the invocations of one action. */
  trigger?: Invocation["lifecycle_action_trigger"];
  action: Action;
  course: object;
  attributes: Map<string, object>;
  unshown: Item[];
}

export const changedObjects = (plan: Plan, items: Items): ChangedObject[] => [
  ...changedResources(plan).map((resource) => ({
    name: objectName(resource),
    action: resource.action,
    course: { ...courseOf(resource.change), provider: resource.provider_name, movedFrom: movedFrom(resource) },
    attributes: changedAttributes(resource.change),
    unshown: unshownOfResource(items, resource),
  })),
  ...changedOutputs(plan).map(({ address, action, change }) => ({
    name: address,
    action,
    course: { actions: change.actions },
    attributes: new Map([["value", changesOf(change)]]),
    unshown: hasMark(change.after_unknown) ? [items.output(items.root, address.slice("output.".length))] : [],
  })),
  ...plan.action_invocations.map((invocation) => ({
    name: invocation.address,
    trigger: invocation.lifecycle_action_trigger,
    action: "invoke" as const,
    course: { provider: invocation.provider_name },
    attributes: changedAttributes({
      before: null,
      before_sensitive: false,
      after: invocation.config_values,
      after_unknown: invocation.config_unknown,
      after_sensitive: invocation.config_sensitive,
    }),
    unshown: unshownOfInvocation(items, invocation),
  })),
];
