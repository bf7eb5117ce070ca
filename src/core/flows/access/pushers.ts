// Whoever pushed a commit may not approve it. GitHub's list of pushes can lag, so a pusher may be unknown for a while.
import { sourcePullsOf } from "../../domain/ledger/branches.js";
import { pullsIn, type BranchChange, type PullRequestChange } from "../../domain/ledger/change.js";
import { numberOf, type Holder } from "../../domain/ledger/holder.js";
import { arrivalsOf } from "../../domain/rules/arrivals.js";
import { rangeAt, type CommitRange } from "../../domain/rules/branch-range.js";
import type { PullWork } from "../../domain/rules/request.js";
import type { Ports } from "../ports.js";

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

/**
 * The push that gave a pull request its diff. A later one that only updates the branch may come before any run has seen
 * that push, so this goes back for as long as the diff is the same. `by` is absent until GitHub lists the push.
 */
export async function pushOfDiff(
  s: Ports<"repository">,
  request: PullWork,
  { headRef, head }: Pick<PullRequestChange, "head" | "headRef">,
  hasThisDiff: (commit: string) => Promise<boolean>,
  later: string[] = [],
): Promise<{ head: string; by?: string }> {
  const isOwn = request.kind === "change" && request.pushed === head;
  const { by, before } = isOwn ? { ...request, by: request.actor } : ((await s.repository.pushOf(headRef, head)) ?? {});
  return before !== undefined && !later.includes(before) && (await hasThisDiff(before))
    ? pushOfDiff(s, request, { headRef, head: before }, hasThisDiff, [...later, head])
    : { head, by };
}

export interface Pushers {
  pushers: string[];
  pusherUnknown: boolean;
}

/** Who last pushed to these pull requests, where the ledger has only a guess: it never saw that push, or not its maker. */
export async function unrecordedPushers(
  s: Ports<"pulls" | "repository">,
  pulls: [Holder, PullRequestChange][],
): Promise<Pushers> {
  const found: Pushers = { pushers: [], pusherUnknown: false };
  for (const [holder, { diff, head, headRef }] of pulls) {
    if (diff.unlisted === undefined && diff.digest !== "") continue;
    const { by } = (await s.repository.pushOf(headRef, diff.unlisted ?? head)) ?? {};
    if (by !== undefined) found.pushers.push(by);
    // A fork's pushes are not this repository's to list.
    else if (!(await s.pulls.find(numberOf(holder)))?.fork) found.pusherUnknown = true;
  }
  return found;
}

/** The same for the change of any holder. */
export async function latePushersOf(
  s: Ports<"ledger" | "pulls" | "repository" | "workspace">,
  holder: Holder,
): Promise<Pushers> {
  const ledger = await s.ledger.current();
  const change = ledger.changes[holder];
  if (change?.kind !== "branch") return unrecordedPushers(s, change?.kind === "pull-request" ? [[holder, change]] : []);
  const merged = await unrecordedPushers(s, sourcePullsOf(ledger, holder));
  const direct = await directPushers(s, rangeAt(change), change);
  return {
    pushers: [...merged.pushers, ...direct.pushers],
    pusherUnknown: merged.pusherUnknown || direct.unlistedAfter !== undefined,
  };
}
