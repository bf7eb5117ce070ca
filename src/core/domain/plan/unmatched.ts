// The engines plan `-replace` and `-target` of an address that names nothing, and report no error.
import { valuesOf } from "../config/arguments.js";
import { resourcesIn } from "./json/format.js";
import type { Plan } from "./json/parse.js";

export function unmatchedIn({ resource_changes, prior_state }: Plan, flags: string[]): string[] {
  const known = [...resource_changes, ...resourcesIn(prior_state.values.root_module)].map(({ address }) => address);
  const holdsSome = (target: string) =>
    known.some((address) => address === target || address.startsWith(`${target}.`) || address.startsWith(`${target}[`));
  return [
    ...valuesOf(flags, "replace").filter((address) => !known.includes(address)),
    ...valuesOf(flags, "target").filter((target) => !holdsSome(target)),
  ];
}

/** An address need only name an object in one of the stacks that it is given for. */
export const unmatchedInAll = (each: (string[] | undefined)[]): string[] =>
  each[0]?.filter((address) => each.every((other) => other?.includes(address))) ?? [];
