// Compares what happened to a state with the engine's own JSON of a plan. It uses none of planlock's code.
import { isDeepStrictEqual } from "node:util";

const ARGUMENTS = ["input", "triggers_replace"];

/** A stack's resources and outputs by address. Each argument and output is `{ value, type }` or null. */
export function objectsIn(world, stack) {
  const resources = Object.entries(world.resources(stack)).filter(([address]) => address.includes("terraform_data."));
  const outputs = Object.entries(world.state(stack)?.outputs ?? {}).map(([name, { value, type }]) => [
    `output.${name}`,
    { input: { value, type } },
  ]);
  return JSON.parse(JSON.stringify(Object.fromEntries([...resources, ...outputs])));
}

function actionBetween(before, after) {
  if (!before || !after) return before ? "delete" : after ? "create" : "no-op";
  if (before.id !== after.id) return "replace";
  return ARGUMENTS.every((name) => isDeepStrictEqual(before[name], after[name])) ? "no-op" : "update";
}

/** The action that each object went through, unless it stayed as it was. */
export const actionsBetween = (before, after) =>
  Object.keys({ ...before, ...after })
    .map((address) => ({ address, action: actionBetween(before[address], after[address]) }))
    .filter(({ action }) => action !== "no-op");

/** A plan writes an instance's key as HCL, and the world as JSON. */
const unescaped = (address) => address.replace(/([$%])\1\{/g, "$1{");

/** A plan's changes by address, with outputs in the form of resources. */
export function changesIn(plan) {
  const outputs = Object.entries(plan?.output_changes ?? {}).map(([name, { actions, after, after_unknown }]) => ({
    address: `output.${name}`,
    change: { actions, after: { input: after }, after_unknown: { input: after_unknown } },
  }));
  return Object.fromEntries(
    [...(plan?.resource_changes ?? []), ...outputs].map(({ address, change }) => [
      unescaped(address),
      { ...change, action: change.actions.length === 2 ? "replace" : change.actions[0] },
    ]),
  );
}

export const isLoss = ({ address, action }) => ["delete", "replace"].includes(action) && !address.startsWith("output.");

/** Whether a state's value, which has this type, agrees with all that is known of a planned one. */
function agrees(value, type, planned, unknown) {
  if (unknown === true) return true;
  if (typeof value !== "object" || value === null || typeof planned !== "object" || planned === null)
    return (value ?? null) === (planned ?? null);

  const [kind, inner] = type;
  if (kind === "set") {
    const known = planned.filter((_, index) => !unknown?.[index]);
    return known.every((part) => value.includes(part)) && value.length <= planned.length;
  }
  const typeAt = (key) => (kind === "list" || kind === "map" ? inner : inner[key]);
  const keys = Object.keys({ ...value, ...planned, ...unknown });
  return keys.every((key) => key in value && agrees(value[key], typeAt(key), planned[key], unknown?.[key]));
}

/** In words, each way in which a stack changed that its plan did not show. */
export function excessesOver(plan, before, after) {
  const planned = changesIn(plan);
  return actionsBetween(before, after).flatMap(({ address, action }) => {
    const change = planned[address];
    const isAllowed = action === change?.action || (action === "update" && change?.action === "replace");
    if (!isAllowed) return `${address}: ${action}, where ${change?.action ?? "nothing"} was planned`;
    if (action === "delete") return [];
    return ARGUMENTS.flatMap((name) => {
      const { value, type } = after[address][name] ?? {};
      if (agrees(value, type, change.after[name], change.after_unknown[name])) return [];
      return `${address}: ${name} is ${JSON.stringify(value)}, where ${JSON.stringify(change.after[name])} was planned`;
    });
  });
}
