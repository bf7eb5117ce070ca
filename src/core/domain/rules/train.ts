// Who may be in a train, and what the train does next.
import { hasLease } from "../ledger/branches.js";
import type { Change, Member, PullRequestChange } from "../ledger/change.js";
import { holderFor, type Holder } from "../ledger/holder.js";
import { isDirty } from "../ledger/locks.js";
import { unsettledOf } from "../ledger/needs.js";
import { pauseOn } from "../ledger/pauses.js";
import type { Job } from "../ledger/references.js";
import type { Refusal } from "../ledger/refusal.js";
import type { ApplyOutcome, StackRecord } from "../ledger/stack-record.js";
import type { Ledger } from "../ledger/state.js";
import { lineFor } from "../ledger/trains.js";
import type { PullView } from "../ledger/view.js";
import type { Review } from "./approval-rule.js";
import { verdictOf, type Verdict } from "./gate.js";
import { mergeRefusals } from "./refusal.js";
import { holdupsOf } from "./shared-gate.js";

/** Every reason that would keep a pull request from being applied by a train and then merged. */
export function trainObstacles(view: PullView, reviewOf: (record: StackRecord) => Review, draft: boolean): Refusal[] {
  const verdict = verdictOf(view);
  if (verdict.kind === "settled") return [{ kind: "needs-no-train" }];
  const refusals = view.stacks.flatMap(({ record, status }) =>
    status.kind === "on-merge" ? reviewOf(record).refusals : [],
  );
  refusals.unshift(...whyShut(verdict));
  const [other] = holdupsOf(view);
  if (other) refusals.unshift({ kind: "member-spans", scope: other.holdup.scope });
  if (draft) refusals.unshift({ kind: "draft" });
  return mergeRefusals(refusals);
}

function whyShut(verdict: Exclude<Verdict, { kind: "settled" }>): Refusal[] {
  if (verdict.kind === "train") return [];
  if (verdict.kind === "problem") return [verdict.problem];
  // The pull request was recorded under another mode.
  if (verdict.kind === "on-merge") return [{ kind: "moved" }];
  return [verdict.kind === "stacks" ? { ...verdict, kind: "gate-shut" } : verdict];
}

/** A pull request as GitHub has it now. */
export interface PullNow {
  state: Change["state"];
  draft: boolean;
  head: string;
  baseRef: string;
}

/** Whether a pull request is open and ready, with the head and the base branch that a run began with. */
export const isUnmoved = (now: PullNow, began: Pick<PullNow, "head" | "baseRef">): boolean =>
  now.state === "open" && !now.draft && now.head === began.head && now.baseRef === began.baseRef;

/** A new train may start only under the branch's lease, and once the last train has left nothing dirty. */
export const mayStartTrain = (ledger: Ledger, branch: string, job: Job): boolean =>
  hasLease(ledger, branch, job) && !isDirty(ledger, holderFor("train", branch));

/** Those in line that may go now. One that is paused keeps its place, and so does whoever follows it on one of its stacks. */
export function unpausedLine(ledger: Ledger, branch: string, now: number): [Holder, PullRequestChange][] {
  const reserved = new Set<string>();
  return lineFor(ledger, branch).filter(([holder]) => {
    const stacks = unsettledOf(ledger, holder, now);
    const waits = stacks.some((record) => reserved.has(record.key) || pauseOn(ledger, record, now));
    for (const { key } of waits ? stacks : []) reserved.add(key);
    return !waits;
  });
}

/** Whether a member may be to blame for an apply. The backend's own lock is no member's fault. */
export const isMembersFault = (results: { outcome: ApplyOutcome; backendLocked?: boolean }[]): boolean =>
  results.some(({ outcome, backendLocked }) => outcome === "failed" && !backendLocked);

export type AfterUndo =
  { kind: "retry" } | { kind: "blame"; member: Member } | { kind: "split"; halves: [Member[], Member[]] };

/** What follows a train that was not applied, and has left nothing dirty. Halving ends at the member that is to blame. */
export function afterUndo(members: Member[], failed: boolean, refusals: Refusal[], retries: number): AfterUndo {
  if (!failed && retries > 0 && refusals.some(({ kind }) => kind === "moved")) return { kind: "retry" };
  const [member] = members;
  if (member && members.length === 1) return { kind: "blame", member };
  const half = Math.ceil(members.length / 2);
  return { kind: "split", halves: [members.slice(0, half), members.slice(half)] };
}
