// Where each plan of a pull request stands with its reviewers. It informs: `judgeApproval` decides.
import type { StackRecord } from "../ledger/stack-record.js";
import type { Quorum } from "../quorum.js";
import { judgeApproval, type PullEvidence } from "./approval-rule.js";
import { approvingFor } from "./requirements.js";

export interface Tally {
  /** The plan that was judged. */
  fingerprint?: string;
  /** The quorums that are not met, each with those whose approvals count towards it. */
  short: { quorum: Quorum; have: string[] }[];
  /** Those who approved an earlier plan or diff, and not this one. */
  outdated: string[];
  /** Something other than a missing approval stands in the way, such as a check or a request for changes. */
  isHeld: boolean;
}

export function tallyOf(evidence: PullEvidence, record: StackRecord): Tally {
  const { approvers, refusals } = judgeApproval({ kind: "reviews", evidence }, record);
  const lacking = refusals.filter((refusal) => refusal.kind === "needs-approval");
  const outdated = lacking
    .flatMap(({ discounted }) => discounted)
    .flatMap(({ login, why }) => (why === "early" || why === "other-diff" ? login : []));
  return {
    fingerprint: record.plan?.fingerprint,
    short: lacking.map(({ quorum }) => ({ quorum, have: approvingFor(quorum, approvers, evidence.people) })),
    outdated: [...new Set(outdated)],
    isHeld: refusals.length > lacking.length,
  };
}

/** The reviews as one run read them. No run is started by a review, so they may be out of date. */
export interface Tallies {
  at: number;
  byStack: Map<string, Tally>;
}
