import { markOf } from "../ledger/view.js";
import { differences, type Difference, type Fingerprint } from "../plan/fingerprint.js";

export interface ReviewedPlan {
  fingerprint: Fingerprint;
}

export type Match<Plan> = { kind: "same"; plans: Plan[] } | { kind: "differs"; differences: Difference[] };

/**
 * The reviewed plans, oldest first, that account for a new one: all of them together, or the newest alone, which has
 * the others' changes if it was made after they merged. `touched` is what a failed apply may have done already.
 */
export function matchReviewed<Plan extends ReviewedPlan>(
  next: Fingerprint,
  plans: Plan[],
  touched: string[],
  merged = true,
): Match<Plan> {
  const unexplained = (some: Plan[]) =>
    differences(
      next,
      some.map(({ fingerprint }) => fingerprint),
    ).filter((difference) => difference.kind !== "missing" || !touched.includes(markOf(difference.address)));
  const together = unexplained(plans);
  if (together.length === 0) return { kind: "same", plans };
  const newest = plans.slice(-1);
  return merged && unexplained(newest).length === 0
    ? { kind: "same", plans: newest }
    : { kind: "differs", differences: together };
}
