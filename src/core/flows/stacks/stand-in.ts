// Two kinds of base have no settings of their own, so others stand in: the defaults before planlock's first pull request,
// and the last valid file while the configuration is broken. A stand-in can invent a stack, and miss a real one.
import type { DirtyStack } from "../../domain/ledger/affected-stacks.js";
import type { LayoutAtCommit } from "../../domain/stacks/at-commit.js";
import type { Stack } from "../../domain/stacks/stack.js";
import type { LayoutPorts, Ports } from "../ports.js";
import { commitBefore, LOOKS_BACK } from "./force-pushes.js";
import { treeAt, type Refs } from "./layouts.js";
import { nearestReadable, readConfig } from "./read-config.js";
import { declaredAt } from "./workflow-files.js";

/** The base without the stacks that never ran, and whose folders the change gives their real settings. */
export async function withoutInvented(
  s: LayoutPorts & Ports<"runs">,
  refs: Refs,
  base: LayoutAtCommit,
  tree: LayoutAtCommit,
): Promise<LayoutAtCommit> {
  const ran = await stacksBeforeStandIn(s, refs, base, tree);
  if (!ran) return base;
  const dirs = new Set(tree.layout.stacks.map(({ dir }) => dir));
  const routes = new Set([...ran, ...tree.layout.stacks].map(({ route }) => route));
  const stacks = base.layout.stacks.filter(({ dir, route }) => routes.has(route) || !dirs.has(dir));
  return { ...base, layout: { ...base.layout, stacks } };
}

/**
 * The stacks that went missing while the base's configuration was broken and that its repair does not bring back, with
 * the new stacks that take their folders.
 */
export async function lostToRepair(
  s: LayoutPorts & Ports<"now" | "pulls" | "repository">,
  refs: Refs,
  base: LayoutAtCommit,
  tree: LayoutAtCommit,
): Promise<DirtyStack[]> {
  // In this mode the branch's own run reports them.
  if (!base.layout.config.unreadable || s.rules.mode === "after-merge") return [];
  const known = [base, tree].flatMap(({ layout }) => [...layout.stacks, ...layout.excluded]);
  const keys = new Set(known.map(({ lockKey }) => lockKey));
  const lost = new Map<string, DirtyStack>();
  const trees = await treesBeforeBreak(s, refs, base.commit);
  const dirs = new Set<string>();
  for (const builtFrom of trees) {
    for (const { name, dir, lockKey: key } of builtFrom.layout.stacks) {
      if (keys.has(key) || tree.layout.ignored.has(name)) continue;
      lost.set(key, { name, key, builtFrom });
      dirs.add(dir);
    }
  }
  // The stand-in has invented these too, so they would pass for unchanged.
  const ran = new Set(trees.flatMap(({ layout }) => layout.stacks.map(({ lockKey }) => lockKey)));
  const successors = tree.layout.stacks.filter(({ dir, lockKey }) => dirs.has(dir) && !ran.has(lockKey));
  return [...lost.values(), ...successors.map(({ name, lockKey: key }) => ({ name, key }))];
}

/** The last tree that could be read, and then those that force pushes have replaced since. */
async function treesBeforeBreak(
  s: LayoutPorts & Ports<"now" | "pulls" | "repository">,
  refs: Refs,
  base: string,
): Promise<LayoutAtCommit[]> {
  const { workspace } = s;
  const last = await lastReadableTree(s, refs, base);
  const trees = [last];
  for (const push of await s.repository.directPushesSince(refs.baseRef, s.now() - LOOKS_BACK)) {
    const isInBase =
      push.forced && (await workspace.fetchCommits(push.after)) && (await workspace.contains(base, push.after));
    const isSince = isInBase && !(last && (await workspace.contains(last.commit, push.after)));
    const replaced = isSince ? await commitBefore(s, refs.baseRef, push) : undefined;
    if (replaced) trees.push(await lastReadableTree(s, refs, replaced));
  }
  return trees.filter((tree) => tree !== undefined);
}

/** Undefined where the base has its own settings. */
async function stacksBeforeStandIn(
  s: LayoutPorts & Ports<"runs">,
  refs: Refs,
  base: LayoutAtCommit,
  tree: LayoutAtCommit,
): Promise<Stack[] | undefined> {
  if (base.layout.config.unreadable) return (await lastReadableTree(s, refs, base.commit))?.layout.stacks;
  if (base.layout.config.source !== undefined || tree.layout.config.source === undefined) return undefined;
  const hasWorkflow = async ({ commit }: LayoutAtCommit) => (await declaredAt(s, commit)).length > 0;
  return !(await hasWorkflow(base)) && (await hasWorkflow(tree)) ? [] : undefined;
}

/** The nearest tree, at a commit or before it, that has its own settings and whose stacks can be worked out. */
export async function lastReadableTree(s: LayoutPorts, refs: Refs, from: string): Promise<LayoutAtCommit | undefined> {
  const { git } = s.workspace;
  const { found } = await nearestReadable(git, from, async (commit) => {
    await readConfig(git, commit);
    return treeAt(s, commit, refs);
  });
  return found;
}
