// One job at a time, the one with the branch's lease, applies a branch's merges or runs its trains.
import { combined } from "../plan/options.js";
import { ofKind, pullAt, pullsIn, type BranchChange, type PullRequestChange, type TrainChange } from "./change.js";
import type { EventOf } from "./events.js";
import { followBranch } from "./following.js";
import { holderFor, numberOf, pullBehind, type Holder } from "./holder.js";
import { cancelWake, enqueue } from "./outbox.js";
import { sameJob, type Job } from "./references.js";
import { replacementsIn } from "./stack-record.js";
import type { Ledger } from "./state.js";
import { lineFor } from "./trains.js";

/** The pull requests merged into a branch whose apply is at this stage, oldest first. */
export const mergesInto = (ledger: Ledger, branch: string, stage: "waiting" | "taken"): [Holder, PullRequestChange][] =>
  pullsIn(ledger)
    .filter(([, { baseRef, merge }]) => baseRef === branch && merge?.stage === stage)
    .sort(([, a], [, b]) => (a.closedAt ?? 0) - (b.closedAt ?? 0));

/** Whether a branch has merges that were made to be applied after the merge, and are not applied yet. */
export const hasUnfinishedMerges = (ledger: Ledger, branch: string): boolean =>
  ledger.changes[holderFor("branch", branch)]?.state === "open" || mergesInto(ledger, branch, "waiting").length > 0;

export const hasOpenTrain = (ledger: Ledger, branch: string): boolean =>
  ledger.changes[holderFor("train", branch)]?.state === "open";

export const hasLease = (ledger: Ledger, branch: string, job: Job): boolean =>
  sameJob(ledger.branches[branch]?.lease?.job, job);

/** A job that finds the lease taken does not fail: it asks for one more run after the job that has the lease. */
export function takeLease(ledger: Ledger, { branch, from, dead, job, at }: EventOf<"lease-taken">): undefined {
  const known = followBranch(ledger, branch, from);
  const free = !known.lease || sameJob(known.lease.job, job) || sameJob(known.lease.job, dead);
  Object.assign(known, { called: undefined }, free ? { lease: { job, since: at }, again: undefined } : { again: true });
  if (free) for (const kind of ["branch", "train"] as const) cancelWake(ledger, holderFor(kind, branch));
}

export function endLease(ledger: Ledger, event: EventOf<"lease-ended">): undefined {
  const known = ledger.branches[event.branch];
  if (!known || !hasLease(ledger, event.branch, event.job)) return;
  if (known.again ?? event.again) enqueue(ledger, holderFor("branch", event.branch), { kind: "wake" }, event);
  for (const [held] of lineFor(ledger, event.branch, "held")) enqueue(ledger, held, { kind: "wake" }, event);
  // `called` is dropped too: planning a train cancels the train's wake-up, and a stale `called` would stop the next
  // wake-up.
  ledger.branches[event.branch] = { at: known.at, first: known.first };
}

/** Moves the branch on to its change's head. From now on, that change includes these merged pull requests. */
export function advanceBranch(ledger: Ledger, change: BranchChange, merges: Holder[]): void {
  const { head, baseRef } = change;
  const from = ledger.branches[baseRef]?.at;
  change.lastDiscovered = change.problem ? (change.lastDiscovered ?? from) : undefined;
  ledger.branches[baseRef] = { ...ledger.branches[baseRef], at: head };
  for (const pull of merges.flatMap((holder) => pullAt(ledger, holder) ?? []))
    pull.merge &&= { ...pull.merge, stage: "taken", from };
  inheritDecisions(ledger, change, merges);
}

/** A pull request's `destroy`, `abandon` and `--replace` hold for the branch or train that applies it. */
export function inheritDecisions(ledger: Ledger, change: BranchChange | TrainChange, pulls: Holder[]): void {
  const decided = pulls.flatMap((holder) => ledger.changes[holder]?.stacks ?? []);
  for (const record of change.stacks) {
    const reviewed = decided.filter(({ key }) => key === record.key);
    if (reviewed.length === 0) continue;
    if (record.presence === "deleted") record.fate ??= reviewed.findLast(({ fate }) => fate)?.fate;
    record.answered ??= reviewed.findLast(({ answered }) => answered)?.answered;
    record.options = combined(reviewed.map(replacementsIn));
  }
}

/** The pull requests that a branch's change or a train applies. Any other kind has none. */
export function sourcePullsOf(ledger: Ledger, holder: Holder): [Holder, PullRequestChange][] {
  const change = ledger.changes[holder];
  if (change?.kind === "branch") return mergesInto(ledger, change.baseRef, "taken");
  return (ofKind(change, "train")?.members ?? []).flatMap(({ holder, head }): [Holder, PullRequestChange][] => {
    const member = pullAt(ledger, holder);
    return member?.head === head ? [[holder, member]] : [];
  });
}

/** The pull requests whose changes a holder applies to a state, or takes back. */
export const pullsApplied = (ledger: Ledger, holder: Holder, key: string): number[] => [
  ...[pullBehind(holder) ?? []].flat(),
  ...sourcePullsOf(ledger, holder).flatMap(([source, { stacks }]) =>
    stacks.some((record) => record.key === key) ? numberOf(source) : [],
  ),
];
