// The `stacks` output: what one step has done to each stack.
import type { DriftFinding } from "../ledger/drift.js";
import { ApplyOutcome, planIdOf, PlanRecord } from "../ledger/stack-record.js";
import { Counts } from "../plan/counts.js";
import type { ResultCode } from "./outcome.js";

export interface StackOutcome {
  result: Extract<
    ResultCode,
    | "planned"
    | "no-changes"
    | "plan-failed"
    | "applied"
    | "apply-failed"
    | "interrupted"
    | "drifted"
    | "no-drift"
    | "check-failed"
  >;
  /** The plan's id. */
  plan?: string;
  counts?: Counts;
}

export function outcomeOfPlan(plan: PlanRecord): StackOutcome {
  if (plan.outcome === "empty") return { result: "no-changes" };
  return {
    result: plan.outcome === "errored" || plan.denied ? "plan-failed" : "planned",
    plan: planIdOf(plan) || undefined,
    counts: plan.counts,
  };
}

const APPLIES = { applied: "applied", failed: "apply-failed", interrupted: "interrupted" } as const;

export const outcomeOfApply = (outcome: ApplyOutcome, plan: PlanRecord | undefined): StackOutcome => ({
  ...(plan && outcomeOfPlan(plan)),
  result: APPLIES[outcome],
});

export const outcomeOfCheck = (kind: DriftFinding["kind"], counts: Counts | undefined): StackOutcome =>
  kind === "clean" || kind === "failed"
    ? { result: kind === "clean" ? "no-drift" : "check-failed" }
    : { result: "drifted", counts };

/** The first failed apply stands, whatever a rollback then does. So does a good one, unless another apply follows. */
export function noteOutcome(results: Map<string, StackOutcome>, stack: string, outcome: StackOutcome): void {
  const isApply = (result?: string) => Object.values<string | undefined>(APPLIES).includes(result);
  const earlier = results.get(stack)?.result;
  if (!isApply(earlier) || (earlier === "applied" && isApply(outcome.result))) results.set(stack, outcome);
}

export const renderStackOutcomes = (results: Map<string, StackOutcome>, scrub: (text: string) => string): string =>
  JSON.stringify(
    [...results]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([stack, { result, plan = null, counts = null }]) => ({ stack: scrub(stack), result, plan, counts })),
  );
