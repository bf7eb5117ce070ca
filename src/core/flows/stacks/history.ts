import { dirname } from "node:path/posix";
import { CONFIG_PATHS } from "../../domain/config/parse.js";
import type { Step } from "../../domain/rules/arrivals.js";
import type { LayoutAtCommit } from "../../domain/stacks/at-commit.js";
import { filesOfFormer } from "../../domain/stacks/earlier-rules.js";
import type { Layout, Stack } from "../../domain/stacks/stack.js";
import type { LayoutPorts } from "../ports.js";
import { baseTreeAt, type Refs } from "./layouts.js";

/** Tells which of the steps that lead to a tree changed one of its stacks, by its files or by its configuration. */
export async function changesIn(
  s: LayoutPorts,
  refs: Refs,
  steps: Step[],
  tree: LayoutAtCommit,
): Promise<(stack: Stack) => Set<string>> {
  // The stacks are worked out where the steps begin, and around each step that edits the configuration.
  const edits = steps.filter(({ paths }) => paths.some((path) => CONFIG_PATHS.includes(path)));
  const layouts = new Map<string | undefined, Layout>([[tree.commit, tree.layout]]);
  for (const commit of [steps[0]?.parent, ...edits.flatMap(({ parent, commit }) => [parent, commit])])
    if (commit && !layouts.has(commit)) layouts.set(commit, (await baseTreeAt(s, commit, refs)).layout);

  return (stack) => {
    const read = [...layouts.values()].map((layout) => filesOfFormer(stack, layout));
    const isOwn = (path: string) => dirname(path) === stack.dir || read.some((files) => files.has(path));
    const inputsAt = (commit?: string) =>
      layouts.get(commit)?.stacks.find(({ name, lockKey }) => name === stack.name || lockKey === stack.lockKey)?.inputs;
    const changing = [
      ...steps.filter(({ paths }) => paths.some(isOwn)),
      ...edits.filter(({ parent, commit }) => inputsAt(parent) !== inputsAt(commit)),
    ];
    return new Set(changing.map(({ commit }) => commit));
  };
}
