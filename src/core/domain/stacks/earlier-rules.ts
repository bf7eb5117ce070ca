// Once a change is on the default branch, the rules there include its own edits. So the earlier ones hold for it too.
import { promote } from "./promotion.js";
import type { EarlierRules, Layout, Stack } from "./stack.js";

/** One earlier commit's rules for a stack, and the stack as those rules make it. */
export interface Earlier {
  rules: EarlierRules;
  stack?: Stack;
}

/** The files that a stack read in an earlier layout, under whatever name and in whatever directory it had there. */
export function filesOfFormer({ name, lockKey, ruledAs }: Stack, { stacks, files }: Layout): ReadonlySet<string> {
  const wasIt = (other: Stack) =>
    other.name === name ||
    (other.lockKey === lockKey && !files.has(name)) ||
    ruledAs.some(({ dir, tags }) => dir === other.dir && tags.join() === other.tags.join());
  return new Set(stacks.filter(wasIt).flatMap((other) => [...(files.get(other.name) ?? [])]));
}

/**
 * Gives each stack its earlier rules, oldest first. It keeps the GitHub environment that it had, and waits for every
 * environment that it waited for. Where a change has reversed an order, the older order holds.
 */
export function withEarlierRules(layout: Layout, earlierOf: Map<string, Earlier[]>): Layout {
  const byName = new Map(layout.stacks.map((stack): [string, Stack] => [stack.name, { ...stack, promotedFrom: [] }]));
  for (const [name, stack] of byName) {
    const earlier = earlierOf.get(name) ?? [];
    const versions = earlier.flatMap((each) => each.stack ?? []);
    stack.earlierRules = earlier.map(({ rules }) => rules);
    stack.githubEnvironment = [...versions, stack].find((each) => each.githubEnvironment)?.githubEnvironment;
    for (const { promotedFrom } of versions) promote(byName, name, promotedFrom);
  }
  for (const { name, promotedFrom } of layout.stacks) promote(byName, name, promotedFrom);
  return { ...layout, stacks: [...byName.values()] };
}
