// Whether a plan may be applied. Each kind of change names its rule, and `judgeApproval` judges them all.
import type { Config } from "../config/schema.js";
import { costOnReplan } from "../cost.js";
import type { Change, PullRequestChange } from "../ledger/change.js";
import type { Details } from "../ledger/events.js";
import type { Holder } from "../ledger/holder.js";
import type { Refusal } from "../ledger/refusal.js";
import type { Exception, StackRecord } from "../ledger/stack-record.js";
import type { Dirty } from "../ledger/state.js";
import type { Difference, Fingerprint } from "../plan/fingerprint.js";
import { countApprovals, countNamed, objections, type Reviews } from "./approvals.js";
import { isWithinSchedule } from "./parking.js";
import { unmet, type Evidence, type Requirements } from "./requirements.js";
import { matchReviewed, type Match, type ReviewedPlan } from "./reviewed.js";

export type ApprovalRule =
  /** The reviews on the pull request itself. */
  | { kind: "reviews" }
  /** The reviews on the pull requests that showed the same plan before their merge or their train, or else the plan's id. */
  | { kind: "source-pull-requests" }
  /**
   * Comments that name the plan's id. A drift issue collects them before its change begins, and passes them as `only`.
   */
  | { kind: "plan-id"; only?: { fingerprint: string; approvers: string[] } }
  /** `fingerprints` limits the override to the plans that the command named. */
  | { kind: "break-glass"; reason: string; fingerprints?: string[] }
  | { kind: "exempt"; reason: "sandbox" | "safe rollback" | "schedule" };

type RuleOf<Kind> = Extract<ApprovalRule, { kind: Kind }>;

/** The reason that the ledger records for an apply outside the usual review. */
export function exceptionOf(rule: ApprovalRule, kind: Details["kind"]): Exception | undefined {
  if (rule.kind === "break-glass") return { kind: "break-glass", reason: rule.reason };
  if (rule.kind === "exempt") return { kind: rule.reason === "safe rollback" ? "safe-rollback" : rule.reason };
  return kind === "rollback" ? { kind } : undefined;
}

/** The requirements for some stacks' plans, and the facts other than approvals that those requirements need. */
export interface RuleFacts extends Omit<Evidence, "approvers" | "discounted"> {
  /** By stack name. A stack is missing if this job does not find it. */
  requirements: Map<string, Requirements>;
  mode: Config["mode"];
}

export interface PullEvidence extends RuleFacts {
  pull: Pick<PullRequestChange, "author" | "diff">;
  reviews: Reviews;
}

export interface PlanIdEvidence extends RuleFacts {
  authors: string[];
  /** `authors` may lack somebody, since GitHub has yet to list a push. */
  pusherUnknown?: boolean;
}

/** A source pull request's plan of one stack. */
export interface SourcePlan extends ReviewedPlan {
  holder: Holder;
  pull: PullRequestChange;
  record: StackRecord;
}

/** The evidence for a merge or a train. */
export interface SourceEvidence {
  /** `denied` has the refusals of `access_control` for whoever merged or queued the pull request, by stack name. */
  pulls: Map<Holder, PullEvidence & { denied: Map<string, Refusal[]> }>;
  /** Absent while nobody has named a plan's id. */
  byId?: PlanIdEvidence;
}

/** A rule, with the evidence that it needs. */
export type Approval =
  | (RuleOf<"reviews"> & { evidence: PullEvidence })
  | (RuleOf<"source-pull-requests"> & { matches: Map<string, Match<SourcePlan>>; evidence: SourceEvidence })
  | (RuleOf<"plan-id"> & { evidence: PlanIdEvidence })
  | RuleOf<"break-glass">
  | (RuleOf<"exempt"> & { stacks: StackRecord[] });

/** A stack's plan may be applied if there are no refusals. */
export interface Review {
  approvers: string[];
  refusals: Refusal[];
}

const refuse = (refusal: Refusal): Review => ({ approvers: [], refusals: [refusal] });
const unreviewed = ({ name }: StackRecord): Review => refuse({ kind: "unreviewed", stacks: [name] });
const WAIVED: Review = { approvers: [], refusals: [] };

const allOf = (reviews: Review[]): Review => ({
  approvers: [...new Set(reviews.flatMap(({ approvers }) => approvers))],
  refusals: reviews.flatMap(({ refusals }) => refusals),
});

export function judgeApproval(approval: Approval, record: StackRecord): Review {
  switch (approval.kind) {
    case "reviews":
      return byReviews(approval.evidence, record);
    case "source-pull-requests":
      return bySources(approval.evidence, approval.matches.get(record.name), record);
    case "plan-id": {
      const { only, evidence } = approval;
      if (only && record.plan && record.plan.fingerprint !== only.fingerprint) return refuse({ kind: "needs-plan-id" });
      const approvers = only?.approvers ?? record.shown?.approvers ?? [];
      const review = byPlanId(evidence, record, approvers);
      // Even where the rules ask for no approval, a plan that was made again is not the one that the command named.
      const isUnnamed = record.plan?.outcome === "changes" && approvers.length === 0;
      return isUnnamed && review.refusals.length === 0 ? unreviewed(record) : review;
    }
    case "break-glass": {
      const isNamed = approval.fingerprints?.some((fingerprint) => fingerprint === record.plan?.fingerprint) ?? true;
      return isNamed ? WAIVED : unreviewed(record);
    }
    case "exempt":
      if (approval.reason === "schedule") return isWithinSchedule(record) ? WAIVED : unreviewed(record);
      // If any part of a rollback is unsafe, no part is applied without an approval.
      return approval.reason === "sandbox" || approval.stacks.every(({ plan }) => plan?.safe)
        ? WAIVED
        : unreviewed(record);
  }
}

function byReviews(evidence: PullEvidence, record: StackRecord): Review {
  const { reviews, pull } = evidence;
  const given = countApprovals(reviews, pull, record.plan?.outcome === "empty" ? 0 : record.shown?.since);
  const objected = [...objections(reviews), ...ifUnknown(pull.diff.unlisted !== undefined, record)];
  return againstRequirements(evidence, record, given, objected);
}

const byPlanId = (evidence: PlanIdEvidence, record: StackRecord, named: string[] = []): Review =>
  againstRequirements(evidence, record, countNamed(named, evidence.authors), ifUnknown(evidence.pusherUnknown, record));

/** Any approver could be the one who pushed. */
const ifUnknown = (pusherUnknown: boolean | undefined, { name }: StackRecord): Refusal[] =>
  pusherUnknown ? [{ kind: "pusher-unknown", stacks: [name] }] : [];

function againstRequirements(
  facts: RuleFacts,
  { name }: StackRecord,
  given: Pick<Evidence, "approvers" | "discounted">,
  objected: Refusal[],
): Review {
  const requirements = facts.requirements.get(name);
  if (!requirements) return refuse({ kind: "moved" });
  // Where planlock asks for no approval, GitHub's own rule matters only if planlock is to merge.
  const needsReview = requirements.quorums.length > 0 || facts.mode === "train";
  const against = objected.filter(({ kind }) => kind === "changes-requested" || needsReview);
  return { approvers: given.approvers, refusals: [...against, ...unmet(name, requirements, { ...facts, ...given })] };
}

function bySources({ pulls, byId }: SourceEvidence, match: Match<SourcePlan> | undefined, record: StackRecord): Review {
  if (record.plan?.outcome !== "changes" || record.plan.used) return unreviewed(record);
  const review = byMatch(pulls, match, record);
  const named = record.shown?.approvers;
  return review.refusals.length > 0 && byId && named ? byPlanId(byId, record, named) : review;
}

function byMatch(pulls: SourceEvidence["pulls"], match: Match<SourcePlan> | undefined, record: StackRecord): Review {
  const stack = record.name;
  if (match?.kind === "differs") return refuse({ kind: "differs", stack, differences: match.differences });
  if (!match?.plans.length) return unreviewed(record);
  return allOf(
    match.plans.map(({ holder, record: reviewed }) => {
      const evidence = pulls.get(holder);
      if (!evidence) return unreviewed(record);
      const { approvers, refusals } = byReviews(evidence, reviewed);
      // The merge may have taken away the policy that denied the plan.
      const byPolicy: Refusal[] = reviewed.plan?.denied
        ? [{ kind: "not-ready", stack, status: { kind: "denied" } }]
        : [];
      return { approvers, refusals: [...byPolicy, ...refusals, ...(evidence.denied.get(stack) ?? [])] };
    }),
  );
}

/** Which source pull requests' plans account for a new plan of a merge or a train. Undefined if none showed one. */
export function matchSources(
  next: Fingerprint | undefined,
  plans: SourcePlan[],
  { touched = [], rolledBack = 0 }: Partial<Pick<Dirty, "touched" | "rolledBack">>,
  kind: Change["kind"],
): Match<SourcePlan> | undefined {
  // A pull request that closed before the rollback no longer counts: its plan needs a new approval.
  const notRolledBack = plans.filter(({ pull: { closedAt = Infinity } }) => closedAt > rolledBack);
  if (!next || notRolledBack.length === 0) return undefined;
  return matchReviewed(next, notRolledBack, { touched, newestAlone: kind === "branch" });
}

/** A source pull request, with the costs that it answers for now that a merge or a train has made its plans again. */
export function withNewCosts(
  holder: Holder,
  pull: PullRequestChange,
  replanned: Pick<Change, "stacks">,
  matches: Map<string, Match<SourcePlan>>,
): PullRequestChange {
  const stacks = pull.stacks.map((record) => {
    const match = matches.get(record.name);
    const sources = match?.kind === "same" ? match.plans : [];
    if (!record.plan || !sources.some((source) => source.holder === holder)) return record;
    const now = replanned.stacks.find(({ name }) => name === record.name)?.plan?.cost;
    const others = sources.filter((source) => source.holder !== holder).map((source) => source.record.plan?.cost);
    return { ...record, plan: { ...record.plan, cost: costOnReplan(record.plan.cost, now, others) } };
  });
  return { ...pull, stacks };
}

/** The limits on `planlock apply` on a pull request, whatever the rule: who typed it, and what they could have seen. */
export interface CommandLimits {
  /** The refusals of `access_control` for the commenter. */
  denied: Refusal[];
  /** The stacks whose plans were first shown after the comment was written. */
  shownLater: string[];
  /** By stack name: how the plan differs from the one that was shown when the command began. */
  changed: Map<string, Difference[]>;
}

export function withinCommand({ approvers, refusals }: Review, { name }: StackRecord, limits: CommandLimits): Review {
  const differences = limits.changed.get(name);
  const late: Refusal[] = limits.shownLater.includes(name) ? [{ kind: "shown-later", stacks: [name] }] : [];
  const own: Refusal[] = differences
    ? [{ kind: "differs", stack: name, differences }]
    : refusals.length > 0
      ? refusals
      : late;
  return { approvers, refusals: [...limits.denied, ...own] };
}
