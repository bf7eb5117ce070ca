// Asks GitHub for the evidence that the rules need about a plan's approvals.
import { costToJudge } from "../../domain/cost.js";
import type { ChangeBase, PullRequestChange } from "../../domain/ledger/change.js";
import { numberOf, type Holder } from "../../domain/ledger/holder.js";
import type { PlanIdEvidence, PullEvidence, RuleFacts } from "../../domain/rules/approval-rule.js";
import type { OwnersOf } from "../../domain/rules/codeowners.js";
import { otherChecks } from "../../domain/rules/other-checks.js";
import {
  asEarlier,
  needsOwners,
  requirementsOf,
  together,
  type Impact,
  type OtherCheck,
  type Requirements,
} from "../../domain/rules/requirements.js";
import type { Stack } from "../../domain/stacks/stack.js";
import { peopleFor, readCodeowners } from "../access/permissions.js";
import type { Ports } from "../ports.js";
import type { ResolvedChange } from "./resolved.js";

/** What the rules ask of the plan of one of a change's stacks: today's rules, and those from before the change. */
export async function requirementsFor(
  s: Ports<"defaultCommit" | "rules" | "workspace">,
  { stacks, changedIn }: Pick<ResolvedChange, "stacks" | "changedIn">,
): Promise<(stack: Stack, impact: Impact) => Requirements> {
  const versions = [...stacks.values()].flatMap(({ stack }) => stack.earlierRules ?? []);
  const owners = new Map<string, OwnersOf | undefined>();
  for (const version of [{ commit: s.defaultCommit, rules: s.rules }, ...versions]) {
    const { commit } = version;
    if ("rules" in version && needsOwners(version.rules) && !owners.has(commit))
      owners.set(commit, await readCodeowners({ ...s, defaultCommit: commit }));
  }

  return (stack, impact) => {
    const owned = (commit: string, more: string[] = []) => {
      const ownersOf = owners.get(commit);
      return ownersOf && new Map([...changedIn(stack.name), ...more].map((path) => [path, ownersOf(path)]));
    };
    const earlier = (stack.earlierRules ?? []).map((then) => {
      const known =
        then.kind === "known"
          ? requirementsOf(then.rules, then.stack, impact, owned(then.commit, then.changed))
          : undefined;
      return asEarlier(stack.name, then.commit, known);
    });
    return together([requirementsOf(s.rules, stack, impact, owned(s.defaultCommit)), ...earlier]);
  };
}

/** The reviews on a pull request. `change` is the pull request's own, or the merge or train that applies it. */
export async function pullEvidence(
  s: Ports<
    | "branchRules"
    | "checks"
    | "defaultCommit"
    | "ledger"
    | "pulls"
    | "repository"
    | "rules"
    | "runs"
    | "teams"
    | "workspace"
  >,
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
    pull,
  );
  const mindsAwaited = [...facts.requirements.values()].some(({ completedReviews }) => completedReviews);
  const awaited = mindsAwaited ? ((await s.pulls.find(number))?.awaited ?? []) : [];
  return { ...facts, pull, reviews, awaited, awaitsUnseen: (reviews.requests ?? 0) > awaited.length };
}

type Judged = Pick<ChangeBase, "head" | "stacks">;

/** The evidence from comments that have named a plan's id. */
export async function planIdEvidence(
  s: Ports<
    "branchRules" | "checks" | "defaultCommit" | "ledger" | "repository" | "rules" | "runs" | "teams" | "workspace"
  >,
  change: ResolvedChange,
  { authors, ...judged }: Judged & { authors: string[] },
  approvers = judged.stacks.flatMap(({ shown }) => shown?.approvers ?? []),
): Promise<PlanIdEvidence> {
  return { ...(await ruleFacts(s, change, judged, approvers)), authors, pusherUnknown: change.pusherUnknown };
}

async function ruleFacts(
  s: Ports<
    "branchRules" | "checks" | "defaultCommit" | "ledger" | "repository" | "rules" | "runs" | "teams" | "workspace"
  >,
  change: ResolvedChange,
  { head, stacks }: Judged,
  approvers: string[],
  pull?: PullRequestChange,
): Promise<RuleFacts> {
  const requirementsOfStack = await requirementsFor(s, change);
  const byKey = new Map([...change.stacks.values()].map(({ stack }) => [stack.lockKey, stack]));
  const requirements: RuleFacts["requirements"] = new Map();
  const plans = stacks.map(({ plan }) => plan);
  for (const { name, key, plan } of stacks) {
    const stack = change.stacks.get(name)?.stack ?? byKey.get(key);
    if (stack)
      requirements.set(name, requirementsOfStack(stack, { counts: plan?.counts, cost: costToJudge(plan, plans) }));
  }

  const all = [...requirements.values()];
  const people = await peopleFor(
    s,
    all.flatMap(({ quorums }) => quorums.flatMap(({ from }) => from)),
    approvers,
  );
  const mindsChecks = all.some(({ checks }) => checks.length > 0);
  const checks = mindsChecks ? await checksOn(s, head, pull) : [];
  return { requirements, people, checks, awaited: [], mode: s.rules.mode };
}

/** `pull` is the pull request whose head the commit is, if it is one's. */
async function checksOn(
  s: Ports<"branchRules" | "checks" | "ledger" | "rules" | "runs">,
  commit: string,
  pull: PullRequestChange | undefined,
): Promise<OtherCheck[]> {
  const { scopes = [] } = await s.ledger.current();
  const ours = [s.runs.workflow, ...scopes.flatMap(({ workflows }) => workflows.map(({ file }) => file))];
  // A train asks for the required checks by itself, and a merge is past them.
  const mindsRequired = pull?.state === "open" && s.rules.mode !== "train";
  const [runs, reported, required = []] = await Promise.all([
    s.runs.on(commit),
    s.checks.on(commit),
    mindsRequired ? s.branchRules.requiredChecks(pull.baseRef) : undefined,
  ]);
  return otherChecks({ reported, runs, ours, required, isOnBranch: !pull });
}
