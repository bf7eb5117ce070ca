import type { Pull, StackRecord } from "../../domain/ledger/change.js";
import type { Holder } from "../../domain/ledger/holder.js";
import { sourcePullsOf } from "../../domain/ledger/merges.js";
import type { Fingerprint } from "../../domain/plan/fingerprint.js";
import { describeDifference } from "../../domain/render/differences.js";
import type { Review } from "../../domain/rules/apply-decision.js";
import { matchReviewed } from "../../domain/rules/reviewed.js";
import { deniedTo } from "../access/permissions.js";
import type { Services } from "../ports.js";
import { fingerprintAt } from "../sync/publish.js";
import { underEarlierRules } from "./earlier-rules.js";
import type { ResolvedChange } from "./resolved.js";
import { namedReviewer, pullReviewer, type Reviewer } from "./review.js";

export interface Reviewed {
  holder: Holder;
  pull: Pull;
  entry: StackRecord;
  fingerprint: Fingerprint;
}

/** The plans that these pull requests showed for a stack, and that have not been applied. */
export async function reviewedPlans(
  s: Services,
  pulls: [Holder, Pull][],
  { name, key }: Pick<StackRecord, "name" | "key">,
): Promise<Reviewed[]> {
  const plans: Reviewed[] = [];
  for (const [holder, pull] of pulls) {
    const entry = pull.stacks.find((entry) => entry.key === key && entry.name === name);
    const applied = pull.delivery && pull.history.some(({ stack, outcome }) => stack === name && outcome === "applied");
    const fingerprint = entry?.plan?.outcome === "changes" && !applied && (await fingerprintAt(s, entry.plan.report));
    if (entry && fingerprint) plans.push({ holder, pull, entry, fingerprint });
  }
  return plans;
}

/** A merged change, or a train, is approved through the pull requests that showed the same plan, or by the plan's id. */
export async function mergeReviewer(s: Services, change: ResolvedChange, branch: Pull): Promise<Reviewer> {
  const merges = sourcePullsOf(await s.books.current(), change.holder);
  const before = [...branch.stacks, ...merges.flatMap(([, { delivery }]) => delivery ?? [])].flatMap(
    ({ from }) => from ?? [],
  );
  const reviewers = [await reviewerUnder(s, change, branch)];
  for (const view of await underEarlierRules(s, change, before)) reviewers.push(await reviewerUnder(...view, branch));

  return (entry) => {
    const reviews = reviewers.map((reviewOf) => reviewOf(entry));
    return {
      approvers: [...new Set(reviews.flatMap(({ approvers }) => approvers))],
      refusals: reviews.flatMap(({ refusals }) => refusals),
    };
  };
}

async function reviewerUnder(s: Services, change: ResolvedChange, branch: Pull): Promise<Reviewer> {
  const ledger = await s.books.current();
  const merges = sourcePullsOf(ledger, change.holder);
  const reviewers = new Map<Holder, Reviewer>();
  const named = branch.stacks.some(({ shown }) => shown?.approvers)
    ? await namedReviewer(s, change, branch)
    : undefined;

  const throughPulls = async (entry: StackRecord, next: Fingerprint | undefined): Promise<Review> => {
    const stack = entry.name;
    const { touched = [], rolledBack = 0 } = ledger.locks[entry.key]?.dirty ?? {};
    // What has been rolled back needs a new decision.
    const plans = await reviewedPlans(
      s,
      merges.filter(([, { closedAt = Infinity }]) => closedAt > rolledBack),
      entry,
    );
    if (!next || plans.length === 0) return { approvers: [], refusals: [{ kind: "unreviewed", stacks: [stack] }] };
    const match = matchReviewed(next, plans, touched, !branch.riders);
    if (match.kind === "differs")
      return {
        approvers: [],
        refusals: [{ kind: "differs", stack, differences: match.differences.map(describeDifference) }],
      };

    const review: Review = { approvers: [], refusals: [] };
    for (const { holder, pull, entry: reviewed } of match.plans) {
      const reviewer = reviewers.get(holder) ?? (await pullReviewer(s, change, holder, pull));
      reviewers.set(holder, reviewer);
      const { approvers, refusals } = reviewer(reviewed);
      review.approvers = [...new Set([...review.approvers, ...approvers])];
      // The merge may have taken away the policy that denied it.
      if (reviewed.plan?.denied) review.refusals.push({ kind: "not-ready", stack, status: { kind: "denied" } });
      review.refusals.push(
        ...refusals,
        ...(await deniedTo(s, pull.delivery?.by ?? pull.seat?.by ?? pull.author, "apply", change, [stack])),
      );
    }
    return review;
  };

  const reviews = new Map<string, Review>();
  for (const entry of branch.stacks) {
    if (entry.plan?.outcome !== "changes" || entry.plan.used) continue;
    const review = await throughPulls(entry, await fingerprintAt(s, entry.plan.report));
    reviews.set(entry.name, review.refusals.length > 0 && named && entry.shown?.approvers ? named(entry) : review);
  }
  return ({ name }) => reviews.get(name) ?? { approvers: [], refusals: [{ kind: "unreviewed", stacks: [name] }] };
}
