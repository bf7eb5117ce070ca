// "Prevent self-review" on a GitHub environment bars whoever started the run. A wake-up is started by a bot, so GitHub
// lets the person that it runs for approve it.
import { pullsIn, type PullRequestChange } from "../ledger/change.js";
import { holderOf, numberOf, type Holder } from "../ledger/holder.js";
import type { Ledger } from "../ledger/state.js";

export interface JobApproval {
  environment: string;
  by: string;
}

/**
 * The one person that a wake-up applies for: who began the apply of `pull`, or else who merged or queued all that is
 * due. Work of several people has none, since barring them all could leave nobody to approve it.
 */
export function askerOf(ledger: Ledger, pull: number | undefined): { login: string; pulls: number[] } | undefined {
  const askerIn = (holder: Holder, { layeredApply, merge, trainEntry, state }: PullRequestChange) => {
    if (pull !== undefined) return holder === holderOf(pull) ? layeredApply?.by : undefined;
    if (merge) return merge.stage === "done" ? undefined : merge.by;
    return state === "open" && trainEntry && trainEntry.state !== "held" ? trainEntry.by : undefined;
  };
  const due = pullsIn(ledger).filter((each) => askerIn(...each) !== undefined);
  const [login, ...others] = new Set(due.map((each) => askerIn(...each)));
  if (login === undefined || others.length > 0) return undefined;
  return { login, pulls: due.map(([holder]) => numberOf(holder)) };
}

/** The environments that nobody but this person has approved. */
export function approvedOnlyBy(asker: string, approvals: JobApproval[]): string[] {
  const byOthers = approvals.filter(({ by }) => by.toLowerCase() !== asker.toLowerCase());
  const all = new Set(approvals.map(({ environment }) => environment));
  return [...all].filter((name) => !byOthers.some(({ environment }) => environment === name));
}
