// Whether a plan of several pull requests together, in a merge group or a train, is what their reviewers saw.
import type { Config } from "../config/schema.js";
import type { PullRequestChange } from "../ledger/change.js";
import type { PlanRecord, StackRecord } from "../ledger/stack-record.js";
import { isSettled, waitsForOthers } from "../ledger/stack-status.js";
import type { StackStatus } from "../ledger/status-kinds.js";
import type { Difference } from "../plan/fingerprint.js";
import { onlyRoutine, type CodeStatus } from "../plan/recurring/recurs.js";
import type { StackResult } from "../plan/results.js";
import { differencesFrom, matchReviewed, type ReviewedPlan } from "./reviewed.js";

export type Mismatch =
  | { kind: "not-planned" }
  | { kind: "failed"; cause: string }
  | { kind: "denied" }
  | { kind: "unapplied" }
  | { kind: "steps-unshown" }
  | { kind: "no-key" }
  | { kind: "not-ready"; status: StackStatus }
  | { kind: "differs"; difference: Difference };

type Named = Pick<StackRecord, "key" | "name" | "presence">;

type Result = Pick<StackResult, "report" | "failure" | "forecast">;

const asMismatches = (found: Difference[]): Mismatch[] => found.map((difference) => ({ kind: "differs", difference }));

/** How the engines and Terragrunt say that an output, or the whole state, is not there. */
const WANT_OF_OUTPUTS =
  /Unsupported attribute|Unable to find remote state|no outputs|mock outputs|outputs of the unit's/;

/**
 * A job that lacks an upstream's planned outputs cannot make the forecast that was reviewed, and its plan may fail for
 * want of them. The real plan is compared with the forecast before it is applied.
 */
export const lacksForecast = ({ forecast, failure }: Result, reviewed: ReviewedPlan[]): boolean =>
  !!forecast?.gaps.some(({ kind }) => kind === "elsewhere" || kind === "unplanned" || kind === "inherited") &&
  reviewed.some(({ fingerprint }) => fingerprint.forecast) &&
  (!failure || WANT_OF_OUTPUTS.test(failure.cause + failure.output));

export interface GroupPlan {
  mode: Config["mode"];
  plan?: Pick<PlanRecord, "outcome" | "denied">;
  result?: Result;
  code: CodeStatus;
  /** The plans of the group's pull requests, after those of merges that are not applied yet. */
  reviewed: (ReviewedPlan & { pull: Pick<PullRequestChange, "merge"> })[];
  touched: string[];
}

/** Where the merge applies, a group's plan must be the union of the reviewed plans. In other modes it must be empty. */
export function groupMismatches({ mode, plan, result = {}, code, reviewed, touched }: GroupPlan): Mismatch[] {
  const { report, failure } = result;
  if (!plan?.denied && lacksForecast(result, reviewed)) return [];
  if (failure) return [{ kind: "failed", cause: failure.cause }];
  if (!plan || !report) return [{ kind: "not-planned" }];
  if (plan.denied) return [{ kind: "denied" }];
  if (mode !== "after-merge")
    return plan.outcome === "empty" || onlyRoutine(report.summary, code) ? [] : [{ kind: "unapplied" }];
  if (!report.fingerprint) return [{ kind: "no-key" }];

  // A pull request that repairs an outstanding merge was planned on top of that merge, and so accounts for the merge's
  // changes.
  const unmerged = reviewed.filter(({ pull }) => !pull.merge);
  if (matchReviewed(report.fingerprint, unmerged).kind === "same") return [];
  return asMismatches(differencesFrom(report.fingerprint, reviewed, { touched }));
}

/** A train's plan of a stack must be exactly the union of its members' reviewed plans. */
export function trainMismatches(status: StackStatus, result: Result, reviewed: ReviewedPlan[]): Mismatch[] {
  const { report, failure } = result;
  // A preview may fail for want of its upstream's outputs. The real plan is compared before it is applied.
  if (status.kind === "abandoned" || (status.kind === "upstream" && (failure || lacksForecast(result, reviewed))))
    return [];
  if (failure) return [{ kind: "failed", cause: failure.cause }];
  const isSound = isSettled(status) || status.kind === "ready" || waitsForOthers(status);
  if (!isSound || !report?.fingerprint) return [{ kind: "not-ready", status }];
  const differences = differencesFrom(report.fingerprint, reviewed);
  // Such a plan equals the empty ones that the members showed, and yet needs an approval.
  const rerunsSteps = report.summary.hasChanges && report.summary.changes.length === 0;
  return rerunsSteps && reviewed.length + differences.length === 0
    ? [{ kind: "steps-unshown" }]
    : asMismatches(differences);
}

/**
 * The stacks whose reviewed changes a train lacks altogether, as where one member moves or deletes the stack that another adds to.
 * A member that rides alone was planned on the very same tree.
 */
export function stacksLeftOut(members: Pick<PullRequestChange, "stacks">[], joint: Named[]): string[] {
  if (members.length < 2) return [];
  const isPlanned = ({ key, name, presence }: Named) =>
    joint.some(
      (other) => other.key === key && other.name === name && (other.presence !== "deleted" || presence === "deleted"),
    );
  const reviewed = members.flatMap(({ stacks }) => stacks.filter(({ plan }) => plan?.outcome === "changes"));
  return [...new Set(reviewed.flatMap((record) => (isPlanned(record) ? [] : record.name)))];
}
