import { mergesInto } from "../ledger/branches.js";
import type { PullRequestChange } from "../ledger/change.js";
import { holderFor, type Holder } from "../ledger/holder.js";
import { unsettledOf } from "../ledger/needs.js";
import type { StackRecord } from "../ledger/stack-record.js";
import type { Ledger } from "../ledger/state.js";
import type { Arrival } from "./arrivals.js";

/** A branch's commits, from the last one that its change included to the next one to apply. */
export interface CommitRange {
  branch: string;
  from: string;
  to: string;
  /** The pull requests that are merged by `to`. */
  merges: Holder[];
  /** The commits after `from`, up to `to`. */
  commits: string[];
  /** The branch's tip when the range was chosen. */
  tip: string;
  /** The push that started this run, which GitHub may not list yet. */
  push?: Arrival;
}

/** All the commits of a branch that its change has yet to include. `commits` lead from `from` to `tip`. */
export type Backlog = Pick<CommitRange, "branch" | "from" | "tip" | "commits">;

function rangeOf(ledger: Ledger, backlog: Backlog, length: number): CommitRange {
  const [commits, later] = [backlog.commits.slice(0, length), backlog.commits.slice(length)];
  const merges = mergesInto(ledger, backlog.branch, "waiting").flatMap(([holder, { merge }]) =>
    merge && later.includes(merge.commit) ? [] : holder,
  );
  return { ...backlog, to: commits.at(-1) ?? backlog.tip, merges, commits };
}

export const rangeUpToTip = (ledger: Ledger, backlog: Backlog): CommitRange =>
  rangeOf(ledger, backlog, backlog.commits.length);

/**
 * The ranges that end at a merge before the tip, and can be applied by themselves, shortest first. Every later commit
 * must be a merge that was reviewed without them. A direct push may undo them, and a plan that was made on top of them
 * has shown its reviewers only what the two do together.
 */
export function rangesBeforeTip(ledger: Ledger, backlog: Backlog, now: number): CommitRange[] {
  const { branch, commits } = backlog;
  const waiting = mergesInto(ledger, branch, "waiting");
  const mergedAt = (commit: string) => waiting.find(([, { merge }]) => merge?.commit === commit)?.[1];
  const own = holderFor("branch", branch);
  const carried = ledger.changes[own]?.state === "open" ? unsettledOf(ledger, own, now) : [];

  const predatesBacklog = ({ head }: PullRequestChange, { plan }: StackRecord) =>
    plan?.outcome === "changes" && plan.freshAtHead === head && !commits.includes(plan.base);

  return commits.slice(0, -1).flatMap((commit, index) => {
    if (!mergedAt(commit)) return [];
    const range = rangeOf(ledger, backlog, index + 1);
    const merged = range.merges.flatMap((holder) => ledger.changes[holder]?.stacks ?? []);
    const isIndependent = (pull: PullRequestChange | undefined) =>
      pull?.stacks.every((record) => {
        const isAmong = (records: StackRecord[]) => records.some(({ key }) => key === record.key);
        return !isAmong(carried) && (!isAmong(merged) || predatesBacklog(pull, record));
      });
    const later = commits.slice(index + 1).map(mergedAt);
    return later.every(isIndependent) ? range : [];
  });
}

/** The stacks of a range's merges that a later merge affects too. */
export function sharedWithLater(ledger: Ledger, { branch, merges }: CommitRange): StackRecord[] {
  const later = mergesInto(ledger, branch, "waiting").filter(([holder]) => !merges.includes(holder));
  const keys = new Set(later.flatMap(([, { stacks }]) => stacks.map(({ key }) => key)));
  return merges.flatMap((holder) => ledger.changes[holder]?.stacks ?? []).filter(({ key }) => keys.has(key));
}

/** No new commits: the branch's change where it stopped. */
export const rangeAt = ({ baseRef: branch, head }: { baseRef: string; head: string }): CommitRange => ({
  branch,
  from: head,
  to: head,
  merges: [],
  commits: [],
  tip: head,
});
