import type { PullRequestChange } from "../ledger/change.js";
import { SECOND } from "../ledger/interruptions.js";
import type { Discounted, Refusal } from "../ledger/refusal.js";
import type { StackRecord } from "../ledger/stack-record.js";
import { isBot } from "./people.js";
import type { PullWork } from "./request.js";

export interface Reviews {
  /** GitHub's own verdict under the branch's rules. Null never means approved. */
  decision: "APPROVED" | "CHANGES_REQUESTED" | "REVIEW_REQUIRED" | null;
  /** Each writer's latest review that approves or requests changes, and the commit that they had in front of them. */
  latest: { login: string; approved: boolean; at: number; commit?: string }[];
  /** The people who had Copilot write the pull request. */
  prompters?: string[];
  /** How many requests for a review are open. This also counts those of teams that the token may not see. */
  requests?: number;
}

const same = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

/** `shownSince` is when the diff or plan was first published. An earlier approval does not count. */
export function countApprovals(
  reviews: Reviews,
  { author, diff }: Pick<PullRequestChange, "author" | "diff">,
  shownSince: number | undefined,
): { approvers: string[]; discounted: Discounted[] } {
  const since = Math.max(diff.since ?? Infinity, shownSince ?? Infinity);
  const approvers: string[] = [];
  const discounted: Discounted[] = [];
  for (const { login, at, commit = "" } of reviews.latest.filter(({ approved }) => approved)) {
    if (same(login, author)) discounted.push({ login, why: "author" });
    else if (same(login, diff.by)) discounted.push({ login, why: "pusher" });
    else if (reviews.prompters?.some((prompter) => same(login, prompter))) discounted.push({ login, why: "prompter" });
    else if (at <= since) discounted.push({ login, why: "early" });
    else if (diff.heads?.includes(commit) === false) discounted.push({ login, why: "other-diff" });
    else approvers.push(login);
  }
  return { approvers, discounted };
}

export function objections({ decision, latest }: Reviews): Refusal[] {
  const by = latest.filter(({ approved }) => !approved).map(({ login }) => login);
  if (by.length > 0 || decision === "CHANGES_REQUESTED") return [{ kind: "changes-requested", by }];
  return decision === "REVIEW_REQUIRED" ? [{ kind: "review-required" }] : [];
}

/** Approvals that were given by naming a plan's id. They do not count from whoever wrote the change. */
export function countNamed(given: string[], authors: string[]): { approvers: string[]; discounted: Discounted[] } {
  const wrote = (login: string) => authors.some((author) => same(author, login));
  return {
    approvers: given.filter((login) => !wrote(login)),
    discounted: given.filter(wrote).map((login) => ({ login, why: "author" })),
  };
}

/** A merge by planlock needs a person's approval of the diff, even where no plan had changes. */
export const mayAutomerge = (pull: Pick<PullRequestChange, "author" | "diff" | "draft">, reviews: Reviews): boolean =>
  !pull.draft &&
  objections(reviews).length === 0 &&
  countApprovals(reviews, pull, 0).approvers.some((login) => !isBot(login));

/** Whether somebody who gave a command at that time could have seen this diff, this plan and every apply before it. */
export function wasShownBy(
  at: number,
  { diff, history }: Pick<PullRequestChange, "diff" | "history">,
  { name, plan, shown }: StackRecord,
): boolean {
  if (plan?.outcome !== "changes") return true;
  const lastApply = history.findLast(({ stack }) => stack === name)?.at ?? 0;
  return Math.max(diff.since ?? Infinity, shown?.since ?? Infinity, lastApply) < at + SECOND;
}

/** The stacks that were first shown after a command was given. A job can wait long for a runner, or be run again days later. */
export const shownAfter = (request: PullWork, pull: PullRequestChange | undefined): string[] => {
  const at = request.kind === "command" ? request.at : undefined;
  return pull && at !== undefined
    ? pull.stacks.flatMap((record) => (wasShownBy(at, pull, record) ? [] : record.name))
    : [];
};
