import type { Cost, WhyUnknown } from "../cost.js";

const WHY_UNKNOWN: Record<WhyUnknown, string> = {
  "no-plan": "there is no plan",
  missing: "no step reported it",
  failed: "the step that reports it failed",
  unreadable: "its report cannot be read",
  "project-error": "Infracost reported an error",
  unpriced: "Infracost has no price for part of it",
  "mixed-currencies": "the reports are in different currencies",
};

const AMOUNT = { minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: "exceptZero" } as const;

/** Such as "+1,200.50 USD". */
export function describeCost(cost: Cost): string {
  if (cost.kind === "unknown") return `unknown: ${WHY_UNKNOWN[cost.why]}`;
  return `${cost.change.toLocaleString("en-GB", AMOUNT)} ${cost.currency}${cost.plusUsage ? ", plus usage" : ""}`;
}
