// The evidence for a merge or a train: the pull requests that showed its plans, and their reviews.
import { sourcePullsOf } from "../../domain/ledger/branches.js";
import { authorsOf, type Change, type PullRequestChange } from "../../domain/ledger/change.js";
import type { Holder } from "../../domain/ledger/holder.js";
import type { Refusal } from "../../domain/ledger/refusal.js";
import type { StackRecord } from "../../domain/ledger/stack-record.js";
import { matchSources, withNewCosts, type SourceEvidence, type SourcePlan } from "../../domain/rules/approval-rule.js";
import type { Match } from "../../domain/rules/reviewed.js";
import { deniedTo } from "../access/permissions.js";
import type { Ports, ReviewPorts } from "../ports.js";
import { fingerprintAt } from "../sync/reports.js";
import { planIdEvidence, pullEvidence } from "./evidence.js";
import type { ResolvedChange } from "./resolved.js";

/** The plans that these pull requests showed for a stack, and that have not been applied. */
export async function sourcePlans(
  s: Ports<"artifacts" | "scrubber">,
  pulls: [Holder, PullRequestChange][],
  { name, key }: Pick<StackRecord, "name" | "key">,
): Promise<SourcePlan[]> {
  const plans: SourcePlan[] = [];
  for (const [holder, pull] of pulls) {
    const record = pull.stacks.find((each) => each.key === key && each.name === name);
    const applied =
      record?.plan?.used === "applied" ||
      (pull.merge && pull.history.some(({ stack, outcome }) => stack === name && outcome === "applied"));
    const fingerprint = record?.plan?.outcome === "changes" && !applied && (await fingerprintAt(s, record.plan.report));
    if (record && fingerprint) plans.push({ holder, pull, record, fingerprint });
  }
  return plans;
}

type Matches = Map<string, Match<SourcePlan>>;

export async function sourceEvidence(
  s: ReviewPorts,
  change: ResolvedChange,
  stored: Change,
): Promise<{ matches: Matches; evidence: SourceEvidence }> {
  const ledger = await s.ledger.current();
  const sources = sourcePullsOf(ledger, change.holder);

  const matches: Matches = new Map();
  for (const record of stored.stacks) {
    if (record.plan?.outcome !== "changes" || record.plan.used) continue;
    const [next, plans] = [await fingerprintAt(s, record.plan.report), await sourcePlans(s, sources, record)];
    const match = matchSources(next, plans, ledger.locks[record.key]?.dirty ?? {}, stored.kind);
    if (match) matches.set(record.name, match);
  }

  return { matches, evidence: await reviewsOf(s, change, stored, matches) };
}

async function reviewsOf(
  s: Ports<
    | "branchRules"
    | "checks"
    | "defaultCommit"
    | "ledger"
    | "pulls"
    | "repository"
    | "rules"
    | "runs"
    | "teams"
    | "workspace"
  >,
  change: ResolvedChange,
  stored: Change,
  matches: Matches,
): Promise<SourceEvidence> {
  const pulls: SourceEvidence["pulls"] = new Map();
  for (const [stack, match] of matches) {
    for (const { holder, pull } of match.kind === "same" ? match.plans : []) {
      const evidence = pulls.get(holder) ?? {
        ...(await pullEvidence(s, change, holder, withNewCosts(holder, pull, stored, matches))),
        denied: new Map<string, Refusal[]>(),
      };
      const asker = pull.merge?.by ?? pull.trainEntry?.by ?? pull.author;
      // A train's files are those of all its members, and each member's own were judged when it was queued.
      const judged = stored.kind === "train" ? { stacks: change.stacks } : change;
      evidence.denied.set(stack, await deniedTo(s, asker, "apply", judged, [stack]));
      pulls.set(holder, evidence);
    }
  }
  const isNamed = stored.stacks.some(({ shown }) => shown?.approvers);
  return {
    pulls,
    byId: isNamed ? await planIdEvidence(s, change, { ...stored, authors: authorsOf(stored) }) : undefined,
  };
}
