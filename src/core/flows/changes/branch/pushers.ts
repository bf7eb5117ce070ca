// Whoever pushed a commit may not approve it. GitHub's list of pushes can lag, so a pusher may be unknown for a while.
import { pullsIn, type BranchChange } from "../../../domain/ledger/change.js";
import { arrivalsOf } from "../../../domain/rules/arrivals.js";
import type { CommitRange } from "../../../domain/rules/branch-range.js";
import type { Ports } from "../../ports.js";

/**
 * Who brought a range's commits to the branch without a pull request. Where an earlier run could not tell, the search
 * goes back to its `unlistedAfter`. That is returned again for as long as a pusher is unknown.
 */
export async function directPushers(
  s: Ports<"ledger" | "repository" | "workspace">,
  range: CommitRange,
  known: Pick<BranchChange, "unlistedAfter"> | undefined,
): Promise<{ pushers: string[]; unlistedAfter?: string }> {
  const from = known?.unlistedAfter ?? range.from;
  const commits =
    from === range.from
      ? range.commits
      : (await s.workspace.fetchCommits(from))
        ? await s.workspace.stepsBetween(from, range.to)
        : [range.to];
  const merges = new Set(pullsIn(await s.ledger.current()).map(([, { merge }]) => merge?.commit));
  const direct = new Set(commits.filter((commit) => !merges.has(commit)));
  if (direct.size === 0) return { pushers: [] };

  const steps = commits.map((commit, index) => ({ commit, parent: commits[index - 1] ?? from }));
  const moves = [...(await s.repository.movesSince(range.branch, from)), ...(range.push ? [range.push] : [])];
  // A rebase merge brings several commits, of which only the last is the merge's.
  const pushes = arrivalsOf(steps, direct, moves).arrivals.filter(({ after }) => !merges.has(after));
  return {
    pushers: pushes.flatMap(({ by }) => by ?? []),
    unlistedAfter: pushes.some(({ by }) => by === undefined) ? from : undefined,
  };
}
