import { compileLuaPattern } from "../config/lua-pattern.js";
import type { Requirement } from "../config/requirements.js";
import type { Config } from "../config/schema.js";
import { matchesQuery, parseTagQuery, type Tagged } from "../config/tag-query.js";
import { reachesThreshold, type Cost } from "../cost.js";
import { digestOf } from "../digest.js";
import type { Discounted, Refusal } from "../ledger/refusal.js";
import type { Counts } from "../plan/counts.js";
import type { Quorum } from "../quorum.js";
import type { Judged } from "../stacks/stack.js";
import { isBot, mayApprove, unreadableIn, type People } from "./people.js";

/**
 * The first entry that matches a stack under each of its sets of tags, so that a pull request cannot shed a rule by
 * editing tags or by moving the stack. Undefined if any set matches none.
 */
export function entriesFor<T extends { tag_query: string }>(entries: T[], stack: Judged): T[] | undefined {
  const firstFor = (tagged: Tagged) => entries.find(({ tag_query }) => matchesQuery(parseTagQuery(tag_query), tagged));
  const found = [...stack.ruledAs, stack].map(firstFor);
  const expected = (stack.expectedAs && firstFor(stack.expectedAs)) ?? [];
  return found.every((entry) => entry !== undefined) ? [...new Set(found.concat(expected))] : undefined;
}

/** All that the rules ask of one stack's plan. */
export interface Requirements {
  quorums: Quorum[];
  /** For each requirement that waits for other status checks, the names that it ignores. */
  checks: string[][];
  completedReviews: boolean;
  /** Requirements that cannot be met at all. */
  impossible: Refusal[];
}

/** What the thresholds measure in a plan. */
export interface Impact {
  counts?: Counts;
  cost?: Cost;
}

export const needsOwners = ({ apply_requirements }: Config): boolean =>
  apply_requirements.checks.some(({ approved }) => approved.codeowners);

/** `owned` has the owners of the changed files that the stack reads; it is undefined without a CODEOWNERS file. */
export function requirementsOf(
  rules: Config,
  stack: Judged,
  impact: Impact,
  owned: Map<string, string[]> | undefined,
): Requirements {
  const entries = entriesFor(rules.apply_requirements.checks, stack);
  const approvals = (entries ?? []).map(({ approved }) => approved).filter(({ enabled }) => enabled);
  const impossible: Refusal[] = entries
    ? []
    : [{ kind: "unmatched", stacks: [stack.name], section: "apply_requirements.checks" }];
  if (!owned && approvals.some(({ codeowners }) => codeowners)) impossible.push({ kind: "no-codeowners" });
  if (stack.promotionUnmatched) impossible.push({ kind: "promotion-unmatched", stacks: [stack.name] });

  return {
    quorums: approvals.flatMap((approved) => quorumsOf(approved, impact, owned)),
    checks: (entries ?? []).flatMap(({ status_checks }) =>
      // A train must not apply what a required check will keep it from merging.
      status_checks.enabled || rules.mode === "train" ? [status_checks.ignore_matching] : [],
    ),
    completedReviews: approvals.some(({ require_completed_reviews }) => require_completed_reviews),
    impossible,
  };
}

/** The requirements from before a change, or none where they are lost. No edit can mend these any more. */
export function asEarlier(stack: string, commit: string, known: Requirements | undefined): Requirements {
  const { quorums = [], checks = [], completedReviews = false } = known ?? {};
  const refusal: Refusal = { kind: "earlier-rules", stacks: [stack], commit, why: known ? "unmatched" : "lost" };
  return { quorums, checks, completedReviews, impossible: known?.impossible.length === 0 ? [] : [refusal] };
}

/** Several versions of the rules, all of which must be met. */
export const together = (all: Requirements[]): Requirements => ({
  quorums: [...new Map(all.flatMap(({ quorums }) => quorums).map((quorum) => [digestOf(quorum), quorum])).values()],
  checks: all.flatMap(({ checks }) => checks),
  completedReviews: all.some(({ completedReviews }) => completedReviews),
  impossible: all.flatMap(({ impossible }) => impossible),
});

function quorumsOf(
  approved: Requirement["approved"],
  { counts, cost }: Impact,
  owned = new Map<string, string[]>(),
): Quorum[] {
  const { count, any_of, all_of, codeowners, destroy_threshold = Infinity, cost_threshold } = approved;
  const destroys = (counts?.delete ?? 0) + (counts?.replace ?? 0);
  const reasons: Quorum["because"][] = [];
  if (destroys > 0 && destroys >= destroy_threshold) reasons.push({ kind: "destroys", count: destroys });
  if (cost && cost_threshold !== undefined && reachesThreshold(cost, cost_threshold))
    reasons.push({ kind: "costs", cost });
  // One more approver meets both thresholds.
  const main: Quorum[] =
    reasons.length > 0
      ? reasons.map((because) => ({ count: count + 1, from: any_of, because }))
      : [{ count, from: any_of }];

  const byOwners = new Map(
    [...owned]
      .filter(([, owners]) => codeowners && owners.length > 0)
      .map(([file, from]) => [from.join(), { file, from }]),
  );
  return [
    ...main.filter((quorum) => quorum.count > 0),
    ...all_of.map((who) => ({ count: 1, from: [who] })),
    ...[...byOwners.values()].map(({ file, from }): Quorum => ({ count: 1, from, because: { kind: "owns", file } })),
  ];
}

export interface OtherCheck {
  name: string;
  state: "passed" | "pending" | "failed";
}

export interface Evidence {
  approvers: string[];
  discounted: Discounted[];
  people: People;
  checks: OtherCheck[];
  /** The people whose review has been requested and not given. */
  awaited: string[];
  /** A review has also been requested from somebody whom the token may not see. */
  awaitsUnseen?: boolean;
}

export const approvingFor = ({ from }: Quorum, approvers: string[], people: People): string[] =>
  approvers.filter((login) => mayApprove(from, login, people));

export function unmet(
  stack: string,
  requirements: Requirements,
  { approvers, discounted, people, checks, awaited, awaitsUnseen }: Evidence,
): Refusal[] {
  const refusals = [...requirements.impossible];
  for (const quorum of requirements.quorums) {
    const counted = approvingFor(quorum, approvers, people);
    if (counted.length >= quorum.count) continue;
    const bots = approvers.flatMap((login) =>
      isBot(login) && !counted.includes(login) ? { login, why: "bot" as const } : [],
    );
    refusals.push({
      kind: "needs-approval",
      stacks: [stack],
      quorum,
      have: counted.length,
      discounted: [...discounted, ...bots],
    });
    refusals.push(...unreadableIn(quorum.from, people).map((team) => ({ kind: "unreadable-team" as const, team })));
  }

  const counts = (name: string) =>
    requirements.checks.some(
      (ignored) => !ignored.some((pattern) => pattern === name || compileLuaPattern(pattern)(name)),
    );
  const named = (state: OtherCheck["state"]) =>
    checks.flatMap((check) => (check.state === state && counts(check.name) ? check.name : []));
  const [failed, pending] = [named("failed"), named("pending")];
  if (failed.length + pending.length > 0) refusals.push({ kind: "checks", failed, pending });
  if (requirements.completedReviews && (awaited.length > 0 || awaitsUnseen))
    refusals.push({ kind: "reviews-awaited", from: awaited });
  return refusals;
}
