import { isDestination } from "../../domain/config/branches.js";
import { hasOpenTrain } from "../../domain/ledger/branches.js";
import { ofKind } from "../../domain/ledger/change.js";
import { holderFor } from "../../domain/ledger/holder.js";
import { environmentOfScope, isWholeJob } from "../../domain/rules/job-scope.js";
import { ignored, isRefused, type Outcome } from "../../domain/rules/outcome.js";
import type { PushRequest } from "../../domain/rules/request.js";
import type { Operation } from "../../domain/rules/router.js";
import { applyMerges } from "../changes/branch/apply-merges.js";
import { appliesMerges } from "../changes/branch/modes.js";
import { runTrains } from "../changes/train/train.js";
import type { PipelinePorts, Ports } from "../ports.js";
import { deploysFrom } from "../stacks/deployed.js";

export type BranchOperation = Extract<Operation, { push?: PushRequest }>;

export const NO_BRANCH_IS_DUE = ignored("No branch has anything to apply.");

/** The branches that may have merges to apply, and those that may have a train to run. */
export interface BranchesDue {
  merges: string[];
  trains: string[];
}

/** A wake-up names no branch, so it is for all. Work that another mode has left is due too. */
export async function branchesDue(
  s: Ports<"defaultBranch" | "ledger" | "rules" | "workspace">,
  { push }: BranchOperation,
): Promise<BranchesDue> {
  const due: BranchesDue = { merges: [], trains: [] };
  if (push && !isDestination(s.rules, push.branch, s.defaultBranch)) return due;

  const ledger = await s.ledger.current();
  const branches = push ? [push.branch] : [...new Set([s.defaultBranch, ...Object.keys(ledger.branches)])];
  const hasTrain = (branch: string) => {
    if (s.rules.mode !== "train") return hasOpenTrain(ledger, branch);
    // The push may be the merge by hand that a stopped train asked for.
    return !push || ofKind(ledger.changes[holderFor("train", branch)], "train")?.outstanding !== undefined;
  };
  for (const branch of branches.filter((each) => deploysFrom(s, ledger, each))) {
    if (await appliesMerges(s, branch)) due.merges.push(branch);
    if (hasTrain(branch)) due.trains.push(branch);
  }
  return due;
}

export async function serveBranches(
  s: PipelinePorts & Ports<"authoring">,
  operation: BranchOperation,
): Promise<Outcome> {
  const { merges, trains } = await branchesDue(s, operation);
  const outcomes: Outcome[] = [];
  // With split jobs, merges are applied in their stacks' GitHub environments, and a train in its own.
  for (const branch of isWholeJob(s.jobScope) ? [] : merges)
    outcomes.push(await applyMerges(s, branch, operation.push));
  for (const branch of environmentOfScope(s.jobScope) === undefined ? trains : [])
    outcomes.push(await runTrains(s, branch));
  const notable = outcomes.find((outcome) => isRefused(outcome) || !["no-changes", "done"].includes(outcome.result));
  return notable ?? outcomes[0] ?? NO_BRANCH_IS_DUE;
}
