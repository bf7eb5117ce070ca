import { groupBy } from "../stacks/group-by.js";
import type { Stack } from "../stacks/stack.js";

type Reader = Pick<Stack, "dir" | "readsOutputsOf">;

/** The directories of the units whose outputs can reach a unit through its own dependencies, and that it does not read. */
export function furtherDependencies(unit: Reader, all: Reader[]): string[] {
  const byDir = groupBy(all, ({ dir }) => [dir]);
  const reached = new Set(unit.readsOutputsOf);
  for (const dir of reached)
    for (const next of byDir.get(dir)?.flatMap(({ readsOutputsOf }) => readsOutputsOf) ?? []) reached.add(next);
  return [...reached].filter((dir) => dir !== unit.dir && !unit.readsOutputsOf.includes(dir));
}
