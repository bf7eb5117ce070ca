// An interrupted apply may have made objects that its state lacks, so only a person may ask for another.
import { hasIssue, ofKind, type Change } from "./change.js";
import type { Job } from "./references.js";
import type { StackRecord } from "./stack-record.js";
import type { Claim, Ledger, Lock } from "./state.js";

export const wasInterrupted = ({ plan }: StackRecord): boolean => plan?.used === "interrupted";

/** Whether the stack is planned again only when a command names it. Any plan but a pull request's may be applied at once. */
export const waitsForPerson = (change: Change, record: StackRecord): boolean =>
  change.kind !== "pull-request" && wasInterrupted(record);

/** A comment's time is cut to the second. */
export const SECOND = 1000;

/** The stacks whose interrupted apply began after a command was given, which therefore cannot be the go-ahead. */
export const interruptedAfter = ({ stacks, history }: Change, given = Infinity): string[] =>
  stacks.flatMap((record) => {
    const began = history.findLast(({ stack }) => stack === record.name)?.at ?? 0;
    return wasInterrupted(record) && began >= given + SECOND ? record.name : [];
  });

/** Stops whatever would carry on by itself after this claim, and gives the change an issue if it has no other thread. */
export function noteInterrupted(ledger: Ledger, key: string, lock: Lock, claim: Claim): void {
  const owner = ledger.changes[lock.holder];
  if (!owner) return;
  const pull = ofKind(owner, "pull-request");
  if (pull) pull.layeredApply = undefined;

  const record = owner.stacks.find((each) => each.key === key);
  // A rollback that is cut short leaves its owner's stack as uncertain as an apply of the owner's own would.
  if (record?.plan && claim.holder !== lock.holder) record.plan.used = "interrupted";
  // A sandbox is shown on its pull request for as long as it is wanted.
  if (hasIssue(owner) && (owner.kind !== "sandbox" || record?.presence === "deleted")) owner.outstanding ??= [];
}

/**
 * Whether a merge's or a run's apply has failed on the code that the stack still has. Its approval was for one apply, so only a
 * person asks for another: by a command, or by running a job again.
 */
export const hasFailedAsItIs = ({ kind }: Change, { plan, inputs }: StackRecord, { attempt }: Job): boolean =>
  (kind === "branch" || kind === "run") && plan?.used === "failed" && plan.inputs === inputs && attempt === 1;
