// The one test of whether a new plan is the reviewed one.
import type { PlanRecord } from "../ledger/stack-record.js";
import { markOf } from "../ledger/view.js";
import { answersTo, differences, type Difference, type Fingerprint } from "../plan/fingerprint.js";

export interface ReviewedPlan {
  fingerprint: Fingerprint;
}

export type Match<Plan> = { kind: "same"; plans: Plan[] } | { kind: "differs"; differences: Difference[] };

export interface MatchOptions {
  /** Marks of the addresses that a failed apply may have changed already. The new plan may lack those. */
  touched?: string[];
  /**
   * Lets the newest plan account for the new plan by itself. It includes the others' changes if it was made after they
   * merged.
   */
  newestAlone?: boolean;
}

/** Which of the reviewed plans, given oldest first, account for a new plan. */
export function matchReviewed<Plan extends ReviewedPlan>(
  next: Fingerprint,
  plans: Plan[],
  { touched = [], newestAlone = false }: MatchOptions = {},
): Match<Plan> {
  const unexplained = (some: Plan[]) =>
    differences(
      next,
      some.map(({ fingerprint }) => fingerprint),
    ).filter((difference) => difference.kind !== "missing" || !touched.includes(markOf(difference.address)));

  const together = unexplained(plans);
  if (together.length === 0) return { kind: "same", plans };
  const newest = plans.slice(-1);
  return newestAlone && unexplained(newest).length === 0
    ? { kind: "same", plans: newest }
    : { kind: "differs", differences: together };
}

/** Empty if the new plan is exactly the reviewed ones together. */
export function differencesFrom(next: Fingerprint, plans: ReviewedPlan[], options?: MatchOptions): Difference[] {
  const match = matchReviewed(next, plans, options);
  return match.kind === "same" ? [] : match.differences;
}

export interface OpenedPlan {
  /** The digest of the plan's list of changes. */
  summary: string;
  fingerprint: Fingerprint;
  /** The digests that the saved plan had under each key, if it was sealed while keys were being rotated. */
  sealedAs?: string[];
  /** Whether this is a sandbox's plan that was made again for the apply. */
  remadeForSandbox: boolean;
}

/** Whether the plan that is about to be applied is the published one. Nobody reviews a sandbox's values, so those may be new. */
export function isPublishedPlan(
  { summary, fingerprint, sealedAs = [], remadeForSandbox }: OpenedPlan,
  published: Pick<PlanRecord, "summary" | "fingerprint">,
): boolean {
  const names = sealedAs.some((digest) => digest === published.fingerprint) ? sealedAs : [published.fingerprint];
  return summary === published.summary && (remadeForSandbox || names.some((name) => answersTo(fingerprint, name)));
}
