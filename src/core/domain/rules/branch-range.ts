import { mergesInto } from "../ledger/branches.js";
import type { Holder } from "../ledger/holder.js";
import type { Ledger } from "../ledger/state.js";

/** A branch's commits, from the last one that its change included to the next one to apply. */
export interface CommitRange {
  branch: string;
  from: string;
  to: string;
  /** The pull requests that are merged by `to`. */
  merges: Holder[];
  /** The commits after `from`, up to `to`. */
  commits: string[];
  /** Whether `to` is the branch's tip. */
  last: boolean;
  pusher?: string;
}

/**
 * Merges are applied one at a time, so a range ends at the next merge that waits to be applied. `commits` lead from
 * `from` to `tip`.
 */
export function rangeUpToNextMerge(
  ledger: Ledger,
  branch: string,
  from: string,
  tip: string,
  commits: string[],
): CommitRange {
  const waiting = mergesInto(ledger, branch, "waiting").map(([holder, { merge }]) => ({
    holder,
    at: commits.findIndex((commit) => commit === merge?.commit),
  }));
  const end = Math.min(commits.length - 1, ...waiting.map(({ at }) => at).filter((at) => at >= 0));
  const to = commits[end] ?? tip;
  const merges = waiting.filter(({ at }) => at <= end).map(({ holder }) => holder);
  return { branch, from, to, merges, commits: commits.slice(0, end + 1), last: to === tip };
}
