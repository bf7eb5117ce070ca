// What the merge of a pull request changed, which may be more than any run saw while it was open.
import { changedPaths } from "../../adapters/git/trees.js";
import { listAffected } from "../../domain/ledger/affected-stacks.js";
import type { AffectedStack } from "../../domain/ledger/stack-record.js";
import { affectedStacks } from "../../domain/stacks/affected.js";
import type { LayoutPorts, Ports } from "../ports.js";
import { treeAt, type Refs } from "../stacks/layouts.js";

/**
 * The commit at which the base stood before a merge. A rebase adds up to one commit for each of the pull request's, so
 * this is the oldest of those candidates from which merging `head` gives the merged files. None is older than `seen`,
 * a base on which that head has been looked at.
 */
export async function baseBefore(
  { workspace }: Ports<"workspace">,
  mergeCommit: string,
  head: string,
  seen?: string,
): Promise<string> {
  const parent = await workspace.parentOf(mergeCommit);
  if (parent === seen || !(await workspace.fetchCommits(head))) return parent;
  const fork = await workspace.forkPoint(parent, head);
  const floor = seen !== undefined && (await workspace.contains(parent, seen)) ? seen : fork;
  const most = (await workspace.stepsBetween(fork, head)).length;
  for (const candidate of [floor, ...(await workspace.stepsBetween(floor, parent))].slice(-most, -1)) {
    const merge = await workspace.merge(candidate, head);
    if (merge.kind === "merged" && (await changedPaths(workspace.git, merge.commit, mergeCommit)).length === 0)
      return candidate;
  }
  return parent;
}

/** A force push has replaced the merge's commit, and may have kept its files. The pull request's own diff stands in. */
export async function stacksOfLostMerge(
  s: LayoutPorts,
  tip: string,
  head: string,
  refs: Refs,
): Promise<AffectedStack[]> {
  const { workspace } = s;
  if (!(await workspace.fetchCommits(head))) return [];
  let base = tip;
  while (await workspace.contains(base, head)) {
    const parent = await workspace.parentOf(base);
    if (parent === base) return [];
    base = parent;
  }
  return stacksChanged(s, await workspace.forkPoint(base, head), head, refs);
}

export async function stacksChanged(s: LayoutPorts, from: string, to: string, refs: Refs): Promise<AffectedStack[]> {
  const [base, tree] = [await treeAt(s, from, refs), await treeAt(s, to, refs)];
  const { stacks } = affectedStacks(base.layout, tree.layout, await changedPaths(s.workspace.git, from, to));
  return listAffected(base, tree, stacks, []).affected;
}
