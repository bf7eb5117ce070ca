// The one test of whether a new plan is the reviewed one.
import { markOf } from "../ledger/view.js";
import { differences, type Difference, type Fingerprint } from "../plan/fingerprint.js";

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
