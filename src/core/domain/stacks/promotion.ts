import { UserError } from "../user-error.js";
import type { Stack } from "./stack.js";

/** Every environment that comes before a stack, nearest first. */
export function earlierThan(stack: Stack, byName: ReadonlyMap<string, Stack>): Stack[] {
  const names = new Set(stack.promotedFrom);
  for (const name of names) for (const earlier of byName.get(name)?.promotedFrom ?? []) names.add(earlier);
  return [...names].flatMap((name) => byName.get(name) ?? []);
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
      "Give each its own `backend_config` or `workspace`.",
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
