// What a branch had before a force push, which its history no longer shows.
import type { BranchMove } from "../../domain/rules/arrivals.js";
import type { Ports } from "../ports.js";

/** How far back pushes and pull requests are looked for. Without a limit, the first sweep would lock for abandoned ones. */
export const LOOKS_BACK = 14 * 24 * 3_600_000;

/**
 * The commit that a push replaced. GitHub may have dropped it, but keeps every pull request's head. So where it was a
 * pull request's merge, that merge is made again. Undefined if nothing is left of it.
 */
export async function commitBefore(
  { workspace, pulls }: Ports<"pulls" | "workspace">,
  branch: string,
  { before, after, at }: BranchMove,
): Promise<string | undefined> {
  if (before === undefined || (await workspace.fetchCommits(before))) return before;
  const last = (await pulls.listMerged(at - LOOKS_BACK)).findLast(
    ({ baseRef, closedAt }) => baseRef === branch && closedAt <= at,
  );
  const pull = last && (await pulls.find(last.number));
  // GitHub names no merge commit once it has dropped that.
  if (!pull || (pull.mergeCommit ?? before) !== before || !(await workspace.fetchCommits(pull.head, after)))
    return undefined;
  const merge = await workspace.merge(await workspace.parentOf(after), pull.head);
  return merge.kind === "conflict" ? undefined : merge.commit;
}
