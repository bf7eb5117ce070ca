import { either, openPull, push } from "../advice.js";
import { joined, quote } from "../text/quoting.js";
import { UserError } from "../user-error.js";
import { findCycle } from "./layers.js";
import type { Stack } from "./stack.js";

type Promoted = Pick<Stack, "name" | "promotedFrom">;

/** Every environment that comes before a stack, nearest first. */
export function earlierThan<Any extends Promoted>(stack: Any, byName: ReadonlyMap<string, Any>): Any[] {
  const names = new Set(stack.promotedFrom);
  for (const name of names) for (const earlier of byName.get(name)?.promotedFrom ?? []) names.add(earlier);
  return [...names].flatMap((name) => byName.get(name) ?? []);
}

/** Puts these environments before a stack, except for those that already come after it. */
export function promote(byName: ReadonlyMap<string, Promoted>, name: string, from: string[]): void {
  const stack = byName.get(name);
  for (const earlier of from.flatMap((each) => byName.get(each) ?? [])) {
    if (stack && !earlierThan(earlier, byName).includes(stack))
      stack.promotedFrom = [...new Set([...stack.promotedFrom, earlier.name])];
  }
}

/** Refuses a cycle that runs through the promotion order. A change's own edit to that order cannot break one. */
export function assertPromotable(stacks: { name: string; dependsOn: string[]; after?: string[] }[]): void {
  if (findCycle(stacks)) return;
  const earlierOf = new Map(stacks.map(({ name, after = [] }) => [name, after.filter((other) => other !== name)]));
  const cycle = findCycle(
    stacks.map(({ name, dependsOn }) => ({ name, dependsOn: [...dependsOn, ...(earlierOf.get(name) ?? [])] })),
  );
  if (!cycle) return;
  const links = cycle.slice(1).map((first, index) => {
    const name = cycle[index] ?? "";
    return { name, first, isPromotion: earlierOf.get(name)?.includes(first) };
  });
  const said = links.map(
    ({ name, first, isPromotion }) =>
      `${quote(name)} ${isPromotion ? "is promoted from" : "depends on"} ${quote(first)}`,
  );
  throw new UserError(
    `These stacks would wait for one another: ${joined(said)}. A change is held to the promotion order from before it.`,
    either(
      links.some(({ isPromotion }) => !isPromotion) && push("remove that dependency"),
      openPull("that changes only the promotion order, and merge that first"),
    ),
  );
}

/** Whether a step such as a smoke test follows the stack's apply. An empty plan says nothing of such a step. */
export function hasStepsAfterApply({ steps: { apply } }: Stack): boolean {
  const after = apply.slice(apply.findIndex(({ type }) => type === "apply"));
  return after.some((step) => step.type === "run" && step.run_on !== "failure");
}

/** Promoting within one state would only overwrite the earlier environment. */
export function assertApart(stacks: Stack[], all: Stack[]): void {
  const byName = new Map(all.map((stack) => [stack.name, stack]));
  for (const stack of stacks) {
    const twin = earlierThan(stack, byName).find(
      ({ name, lockKey }) => lockKey === stack.lockKey && name !== stack.name,
    );
    if (!twin) continue;
    throw new UserError(
      `The environments \`${twin.name}\` and \`${stack.name}\` resolve to one state.`,
      push("give each its own `backend_config` or `workspace`"),
    );
  }
}

/** The name under which a stack's applies are recorded as GitHub deployments, if it is an environment at all. */
export function environmentOf(
  { name, tags, githubEnvironment, promotedFrom, sandbox }: Stack,
  isPromoted: boolean,
): string | undefined {
  if (sandbox) return undefined;
  const inChain = isPromoted || promotedFrom.length > 0;
  return githubEnvironment ?? tags.find((tag) => tag.startsWith("env:"))?.slice(4) ?? (inChain ? name : undefined);
}
