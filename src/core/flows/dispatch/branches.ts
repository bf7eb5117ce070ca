import { isDestination } from "../../domain/config/branches.js";
import { ofKind } from "../../domain/ledger/change.js";
import { holderFor } from "../../domain/ledger/holder.js";
import { ignored, isRefused, type Outcome } from "../../domain/rules/outcome.js";
import type { PushRequest } from "../../domain/rules/request.js";
import type { Operation } from "../../domain/rules/router.js";
import { applyMerges } from "../changes/branch/apply-merges.js";
import { runTrains } from "../changes/train/train.js";
import type { PipelinePorts, Ports } from "../ports.js";

export type BranchOperation = Extract<Operation, { push?: PushRequest }>;

export const NO_BRANCH_IS_DUE = ignored("No branch has anything to apply.");

/** The branches that may have merges to apply or a train to run. A wake-up names no branch, so it is for all. */
export async function branchesDue(
  s: Ports<"defaultBranch" | "ledger" | "rules">,
  { kind, push }: BranchOperation,
): Promise<string[]> {
  const isDeployed = (branch: string) => isDestination(s.rules, branch, s.defaultBranch);
  if (!push)
    return [...new Set([s.defaultBranch, ...Object.keys((await s.ledger.current()).branches)])].filter(isDeployed);
  if (!isDeployed(push.branch)) return [];
  if (kind === "apply-merges") return [push.branch];
  // The push may be the merge by hand that a stopped train asked for.
  const train = ofKind((await s.ledger.current()).changes[holderFor("train", push.branch)], "train");
  return train?.outstanding ? [push.branch] : [];
}

export async function serveBranches(
  s: PipelinePorts & Ports<"authoring">,
  operation: BranchOperation,
): Promise<Outcome> {
  const outcomes: Outcome[] = [];
  for (const branch of await branchesDue(s, operation))
    outcomes.push(
      await (operation.kind === "run-trains" ? runTrains(s, branch) : applyMerges(s, branch, operation.push)),
    );
  const notable = outcomes.find((outcome) => isRefused(outcome) || !["no-changes", "done"].includes(outcome.result));
  return notable ?? outcomes[0] ?? NO_BRANCH_IS_DUE;
}
