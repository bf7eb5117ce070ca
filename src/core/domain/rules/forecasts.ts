// An upstream's apply cannot be taken back, so what it would force on its dependents is judged before it.
import type { Change } from "../ledger/change.js";
import type { Refusal } from "../ledger/refusal.js";
import { isTargeted, type PlanRecord, type StackRecord } from "../ledger/stack-record.js";
import type { StackStatus } from "../ledger/status-kinds.js";
import { dependentsOf } from "../stacks/layers.js";
import type { Review } from "./approval-rule.js";

type ReviewOf = (record: StackRecord) => Review;

/** Whether this is a forecast that has changes to review. */
export const isForecast = (plan: PlanRecord | undefined): plan is PlanRecord =>
  plan?.forecast?.assumed === true && plan.outcome === "changes";

const destroys = ({ counts }: PlanRecord): boolean => !!counts && counts.delete + counts.replace > 0;

/** The status of a dependent whose effects are not known for now, or that its upstream would break. */
function obstacleIn(dependent: StackRecord, kind: Change["kind"]): StackStatus | undefined {
  const { plan, planning, presence, autoplan } = dependent;
  if (presence !== "present") return undefined;
  if (plan?.forecast?.broken) return { kind: "errored" };
  if (plan?.forecast?.assumed && isTargeted(dependent)) return { kind: "partial" };
  // A merge's job makes its own forecasts again at once, and cannot wait for those of another job.
  if (kind !== "pull-request") return undefined;
  if (plan?.forecast?.outdated) return { kind: "stale", why: "forecast" };
  if (planning) return { kind: "planning" };
  return !plan && autoplan ? { kind: "unplanned" } : undefined;
}

/**
 * Adds to a stack's review the refusals of its dependents' forecasts: of each that is yet to come or is broken, that a
 * policy denies, or that destroys or replaces something and is not approved.
 */
export function withForecasts(reviewOf: ReviewOf, { kind, stacks }: Pick<Change, "kind" | "stacks">): ReviewOf {
  const refusalsOf = (dependent: StackRecord): Refusal[] => {
    const { name: stack, plan } = dependent;
    const status = obstacleIn(dependent, kind);
    if (status) return [{ kind: "not-ready", stack, status }];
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
