// Asks GitHub for the evidence that the rules need about a plan's approvals.
import type { ChangeBase, PullRequestChange } from "../../domain/ledger/change.js";
import { numberOf, type Holder } from "../../domain/ledger/holder.js";
import type { PlanIdEvidence, PullEvidence, RuleFacts } from "../../domain/rules/approval-rule.js";
import { needsOwners, requirementsOf } from "../../domain/rules/requirements.js";
import { peopleFor, readCodeowners } from "../access/permissions.js";
import type { Ports } from "../ports.js";
import type { ResolvedChange } from "./resolved.js";

/** For each stack, the owners of the changed files that the stack reads. */
export async function ownersFor(
  s: Ports<"defaultCommit" | "rules" | "workspace">,
  { changedIn }: ResolvedChange,
): Promise<(stack: string) => Map<string, string[]> | undefined> {
  const ownersOf = needsOwners(s.rules) ? await readCodeowners(s) : undefined;
  return (stack) => ownersOf && new Map(changedIn(stack).map((path) => [path, ownersOf(path)]));
}

/** The reviews on a pull request. `change` is the pull request's own, or the merge or train that applies it. */
export async function pullEvidence(
  s: Ports<"checks" | "defaultCommit" | "pulls" | "repository" | "rules" | "runs" | "teams" | "workspace">,
  change: ResolvedChange,
  holder: Holder,
  pull: PullRequestChange,
): Promise<PullEvidence> {
  const number = numberOf(holder);
  const reviews = await s.pulls.reviews(number);
  const facts = await ruleFacts(
    s,
    change,
    pull,
    reviews.latest.map(({ login }) => login),
  );
  const mindsAwaited = [...facts.requirements.values()].some(({ completedReviews }) => completedReviews);
  return { ...facts, pull, reviews, awaited: mindsAwaited ? (await s.pulls.get(number)).awaited : [] };
}

type Judged = Pick<ChangeBase, "head" | "stacks">;

/** The evidence from comments that have named a plan's id. */
export async function planIdEvidence(
  s: Ports<"checks" | "defaultCommit" | "repository" | "rules" | "runs" | "teams" | "workspace">,
  change: ResolvedChange,
  { authors, ...judged }: Judged & { authors: string[] },
  approvers = judged.stacks.flatMap(({ shown }) => shown?.approvers ?? []),
): Promise<PlanIdEvidence> {
  return { ...(await ruleFacts(s, change, judged, approvers)), authors };
}

async function ruleFacts(
  s: Ports<"checks" | "defaultCommit" | "repository" | "rules" | "runs" | "teams" | "workspace">,
  change: ResolvedChange,
  { head, stacks }: Judged,
  approvers: string[],
): Promise<RuleFacts> {
  const owned = await ownersFor(s, change);
  const byKey = new Map([...change.stacks.values()].map(({ stack }) => [stack.lockKey, stack]));
  const requirements: RuleFacts["requirements"] = new Map();
  for (const { name, key, plan } of stacks) {
    const stack = change.stacks.get(name)?.stack ?? byKey.get(key);
    if (stack) requirements.set(name, requirementsOf(s.rules, stack, plan?.counts, owned(stack.name)));
  }

  const all = [...requirements.values()];
  const people = await peopleFor(
    s,
    all.flatMap(({ quorums }) => quorums.flatMap(({ from }) => from)),
    approvers,
  );
  const mindsChecks = all.some(({ checks }) => checks.length > 0);
  const checks = mindsChecks ? await s.checks.others(head, await s.runs.irrelevantTo(head)) : [];
  return { requirements, people, checks, awaited: [], mode: s.rules.mode };
}
