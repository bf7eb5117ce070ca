import pMap from "p-map";
import { dirsToGenerate, settingsOfGeneration } from "../../domain/engine/generated-units.js";
import type { StackAtCommit } from "../../domain/stacks/at-commit.js";
import { layers } from "../../domain/stacks/layers.js";
import type { Ports } from "../ports.js";

export type Batch<Item> = [Item, ...Item[]];

/**
 * Stacks that share a directory or a state, or come from different trees, cannot be prepared side by side. Nor can
 * those that generate the same Terragrunt units under different settings. No stack comes in an earlier batch than one
 * that it depends on.
 */
export function batchesOf<Item extends StackAtCommit>(stacks: Item[]): Batch<Item>[] {
  const batches: { items: Batch<Item>; taken: Set<string>; generated: Map<string, string> }[] = [];
  for (const item of stacks) {
    const earliest = batches.findLastIndex(({ items }) =>
      items.some(({ stack }) => item.stack.dependsOn.includes(stack.name)),
    );
    const needs = [`dir ${item.stack.dir}`, `key ${item.stack.lockKey}`];
    const [dirs, settings] = [dirsToGenerate(item.stack, item.tree.layout), settingsOfGeneration(item.stack)];
    const batch = batches.find(
      ({ items, taken, generated }, index) =>
        index >= earliest &&
        items[0].tree.commit === item.tree.commit &&
        !needs.some((need) => taken.has(need)) &&
        dirs.every((dir) => (generated.get(dir) ?? settings) === settings),
    );
    if (!batch)
      batches.push({ items: [item], taken: new Set(needs), generated: new Map(dirs.map((dir) => [dir, settings])) });
    for (const dir of dirs) batch?.generated.set(dir, settings);
    batch?.items.push(item);
    for (const need of needs) batch?.taken.add(need);
  }
  return batches.map(({ items }) => items);
}

/** Works on one batch's stacks. All of the work has ended by the time an error is thrown. */
export function sideBySide<Item extends Pick<StackAtCommit, "stack">, Result>(
  s: Ports<"runner">,
  items: Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  // Terragrunt runs the engine in its dependencies' folders too.
  const alone = items.some(({ stack }) => stack.engine.terragrunt);
  return pMap(items, work, { concurrency: alone ? 1 : s.runner.parallelism, stopOnError: false }).catch(
    (error: unknown) => {
      throw error instanceof AggregateError ? error.errors[0] : error;
    },
  );
}

/** An output loses its sensitive mark in the stack that reads it, and only a plan tells of a mark that is new. */
export async function upstreamFirst<Item extends Pick<StackAtCommit, "stack">>(
  s: Ports<"runner">,
  items: Item[],
  work: (item: Item) => Promise<void>,
): Promise<void> {
  for (const layer of layers(items.map((item) => ({ ...item.stack, item }))))
    await sideBySide(
      s,
      layer.map(({ item }) => item),
      work,
    );
}
