import type { ChangeBase, Scope } from "../../domain/ledger/change.js";
import { heldFor } from "../../domain/ledger/locks.js";
import type { Dirty } from "../../domain/ledger/state.js";
import type { LayoutAtCommit } from "../../domain/stacks/at-commit.js";
import { underHeldKeys } from "../../domain/stacks/held-keys.js";
import { NO_STACKS } from "../../domain/stacks/no-stacks.js";
import type { Layout } from "../../domain/stacks/stack.js";
import type { LayoutPorts, Ports } from "../ports.js";
import { findStacks } from "./find-stacks.js";
import { nearestReadable } from "./read-config.js";

/** Apart from its files, a commit's stacks depend on the change's branches and on the action's inputs. */
export type Refs = Pick<ChangeBase, "headRef" | "baseRef" | "scope">;

export const scopeOf = ({ inputs: { workingDirectory, workspace } }: Ports<"inputs">): Scope => ({
  workingDirectory,
  workspace,
});

/** For a branch as it is, with nothing proposed to it. */
export const refsOf = (s: Ports<"inputs">, branch: string): Refs => ({
  headRef: branch,
  baseRef: branch,
  scope: scopeOf(s),
});

export async function layoutAt(s: LayoutPorts, commit: string, { baseRef, headRef, scope }: Refs): Promise<Layout> {
  const inputs = { ...s.inputs, workingDirectory: scope.workingDirectory, workspace: scope.workspace };
  const { rules, defaultCommit } = s;
  const branches = { base: baseRef, head: headRef };
  const layout = await findStacks(s.workspace.git, commit, { rules, defaultCommit, inputs, branches });
  s.scrubber.spare(layout.stacks.map(({ name }) => name));
  if (!layout.stacks.some(({ keys }) => keys)) return layout;
  const ledger = await s.ledger.current();
  return underHeldKeys(layout, (key) => heldFor(ledger, key));
}

export const treeAt = async (s: LayoutPorts, commit: string, refs: Refs): Promise<LayoutAtCommit> => ({
  commit,
  layout: await layoutAt(s, commit, refs),
});

/**
 * The tree that a change is compared with. Where the commit's stacks cannot be worked out, it is the last one before it
 * whose stacks can, so that a change can repair the commit.
 */
export async function baseTreeAt(s: LayoutPorts, commit: string, refs: Refs): Promise<LayoutAtCommit> {
  const { found } = await nearestReadable(s.workspace.git, commit, (each) => treeAt(s, each, refs));
  return found ?? { commit, layout: NO_STACKS };
}

/** An earlier head merged into an earlier base, such as the tree that built a stack which no branch has any more. */
export async function mergedTreeOf(
  s: LayoutPorts,
  { base, head }: Pick<Dirty, "base" | "head">,
  refs: Refs,
): Promise<LayoutAtCommit | undefined> {
  const merge = (await s.workspace.fetchCommits(base, head)) ? await s.workspace.merge(base, head) : undefined;
  return merge?.kind === "merged" ? treeAt(s, merge.commit, refs) : undefined;
}
