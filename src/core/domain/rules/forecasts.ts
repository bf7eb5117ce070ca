// An upstream's apply cannot be taken back, so what it would force on its dependents is judged before it.
import type { Change } from "../ledger/change.js";
import type { Refusal } from "../ledger/refusal.js";
import type { PlanRecord, StackRecord } from "../ledger/stack-record.js";
import { dependentsOf } from "../stacks/layers.js";
import type { Review } from "./approval-rule.js";

type ReviewOf = (record: StackRecord) => Review;

/** Whether this is a forecast that has changes to review. */
export const isForecast = (plan: PlanRecord | undefined): plan is PlanRecord =>
  plan?.forecast?.assumed === true && plan.outcome === "changes";

const destroys = ({ counts }: PlanRecord): boolean => !!counts && counts.delete + counts.replace > 0;

/**
 * Adds to a stack's review the refusals of its dependents' forecasts: of each that it breaks or a policy denies, and of each that
 * destroys or replaces something and is not approved. Only a pull request makes an outdated forecast again.
 */
export function withForecasts(reviewOf: ReviewOf, { kind, stacks }: Pick<Change, "kind" | "stacks">): ReviewOf {
  const refusalsOf = (dependent: StackRecord): Refusal[] => {
    const { name: stack, plan } = dependent;
    if (plan?.forecast?.outdated && kind === "pull-request")
      return [{ kind: "not-ready", stack, status: { kind: "stale", why: "forecast" } }];
    if (plan?.forecast?.broken) return [{ kind: "not-ready", stack, status: { kind: "errored" } }];
    if (!isForecast(plan)) return [];
    if (plan.denied) return [{ kind: "not-ready", stack, status: { kind: "denied" } }];
    return destroys(plan) ? reviewOf(dependent).refusals : [];
  };
  return (record) => {
    const { approvers, refusals } = reviewOf(record);
    const dependents = record.plan?.outcome === "changes" ? dependentsOf(stacks, [record.name]) : [];
    return { approvers, refusals: [...refusals, ...dependents.flatMap(refusalsOf)] };
  };
}
