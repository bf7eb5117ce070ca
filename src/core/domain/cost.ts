// What a plan does to the monthly bill, as its steps reported it. planlock owns no prices.
import * as z from "zod";

export const Cost = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("known"),
    currency: z.string(),
    /** Negative for a saving. */
    change: z.number(),
    /** Part of the change is billed by use, and has no estimate. */
    plusUsage: z.literal(true).optional(),
  }),
  z.object({
    kind: z.literal("unknown"),
    why: z.enum(["no-plan", "missing", "failed", "unreadable", "project-error", "unpriced", "mixed-currencies"]),
  }),
]);
export type Cost = z.infer<typeof Cost>;
export type WhyUnknown = Extract<Cost, { kind: "unknown" }>["why"];

export const unknownCost = (why: WhyUnknown): Cost => ({ kind: "unknown", why });

export const toCents = (amount: number): number => Math.round(amount * 100) / 100 || 0;

const knownAmong = (costs: (Cost | undefined)[]) => costs.filter((cost) => cost?.kind === "known");

const areMixed = (costs: (Cost | undefined)[]): boolean =>
  new Set(knownAmong(costs).map(({ currency }) => currency)).size > 1;

/** A sum is known only if all its parts are. */
export function totalOf(costs: Cost[]): Cost {
  const known = knownAmong(costs);
  const unknown = costs.find(({ kind }) => kind === "unknown");
  if (unknown || !known[0]) return unknown ?? unknownCost("missing");
  if (areMixed(known)) return unknownCost("mixed-currencies");
  const change = toCents(known.reduce((sum, cost) => sum + cost.change, 0));
  const plusUsage = known.some((cost) => cost.plusUsage);
  return { kind: "known", currency: known[0].currency, change, ...(plusUsage && { plusUsage }) };
}

export interface CostedPlan {
  outcome: "changes" | "empty" | "errored";
  cost?: Cost;
}

/**
 * The cost that the rules judge, among `all` the plans of one change. Undefined where there is nothing to apply.
 * A pull request can take its cost step away, so a plan without a report is not free.
 */
export function costToJudge(plan: CostedPlan | undefined, all: (CostedPlan | undefined)[]): Cost | undefined {
  if (plan?.outcome !== "changes") return undefined;
  const isMixed = areMixed(all.map((each) => (each?.outcome === "changes" ? each.cost : undefined)));
  return isMixed && plan.cost?.kind === "known"
    ? unknownCost("mixed-currencies")
    : (plan.cost ?? unknownCost("missing"));
}

/**
 * What a pull request answers for when a merge or a train makes its plan again. Equal plans can differ in cost, since
 * prices and unchanged attributes are in no fingerprint. So it is what the pull request showed or, if that is more,
 * the part of the new cost that the `others` in that plan did not show.
 */
export function costOnReplan(shown: Cost | undefined, now: Cost | undefined, others: (Cost | undefined)[]) {
  const known = knownAmong(others);
  // Another's unknown cost may explain any new cost, and has asked for the extra approval itself.
  if (shown?.kind !== "known" || known.length < others.length) return shown;
  const rest = totalOf([now ?? unknownCost("missing"), ...known.map((cost) => ({ ...cost, change: -cost.change }))]);
  if (areMixed([shown, rest])) return unknownCost("mixed-currencies");
  return rest.kind === "known" && rest.change <= shown.change ? shown : rest;
}

export const reachesThreshold = (cost: Cost, threshold: number): boolean =>
  cost.kind === "unknown" || (cost.change > 0 && cost.change >= threshold);
