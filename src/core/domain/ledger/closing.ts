import { pullAt, type PullRequestChange } from "./change.js";
import type { EventOf, Stamp } from "./events.js";
import { followBranch } from "./following.js";
import { noteUnchanged } from "./forced.js";
import { forget, hasSeenClose } from "./forgetting.js";
import { holderFor } from "./holder.js";
import { locksOf } from "./locks.js";
import { adjustLocks, unsettledOf } from "./needs.js";
import { updateRecords } from "./observing.js";
import { cancelTask, cancelWake, enqueue, wakeSandbox } from "./outbox.js";
import type { LedgerRefusal } from "./refusal.js";
import { unparkEmptied } from "./runs.js";
import { announceMerge } from "./siblings.js";
import { hasEmptyPlan, isSettled, statusesOf, type StackWithStatus } from "./stack-status.js";
import { UNKNOWN_INPUTS, type Ledger } from "./state.js";

/** Releases all but the dirty stacks. If the event is repeated, it may show that the base now matches those too. */
export function close(ledger: Ledger, event: EventOf<"closed">): LedgerRefusal | undefined {
  const { holder, version, author, draft, head, headRef, base, baseRef, scope, mode, merge } = event;
  const known = pullAt(ledger, holder);
  if (known && version < known.version && !event.merged) return { kind: "superseded" };
  if (!known && hasSeenClose(ledger, holder, Math.min(version, event.closedAt))) return undefined;
  if (!known || known.state === "open") wakeSandbox(ledger, holder, event);
  if (!known && (!event.merged || event.affected.length === 0)) {
    // Nothing is left to do, but a run that read the pull request while it was open may yet try to record it.
    forget(ledger, holder, version);
    return undefined;
  }

  const byTrain = known?.head === head && known.trainEntry?.state === "applied";
  const stage = byTrain ? "done" : mode === "after-merge" ? "waiting" : undefined;
  if (stage === "waiting" && event.mergedOnto) followBranch(ledger, baseRef, event.mergedOnto);

  const stacks = updateRecords(ledger, holder, known?.stacks ?? [], event.affected);
  ledger.changes[holder] = {
    kind: "pull-request",
    state: event.merged ? "merged" : "closed",
    ...{ version, author, draft, head, headRef, base, baseRef, scope, mode },
    merge: known?.merge ?? (merge && stage && { ...merge, stage }),
    // Nobody has been shown a head that planlock never saw.
    diff: (known?.head === head ? known.diff : undefined) ?? { digest: "", by: author },
    stacks: stacks.map((record) => ({ ...record, planning: undefined })),
    history: known?.history ?? [],
    fork: known?.fork,
    activeAt: known?.activeAt ?? event.at,
    closedAt: event.closedAt,
    leftovers: known?.state === "open" ? undefined : known?.leftovers,
  };
  cancelWake(ledger, holder);
  if (event.mergedHere) announceMerge(ledger, holder, event);
  if (merge) noteMergeRuns(ledger, event, merge.commit);
  if (event.merged) noteUnchanged(ledger, holder, event);
  if (event.merged && known?.state !== "merged") noteMerged(ledger, statusesOf(ledger, holder, event.at));
  if (event.merged && known?.state !== "merged") unparkEmptied(ledger, statusesOf(ledger, holder, event.at), event.at);
  adjustLocks(ledger, holder, "keep", event);
  return undefined;
}

/** A pull request's applies are from a tree that no commit on GitHub has. Its merge has it, if their inputs are equal. */
function noteMergeRuns(ledger: Ledger, { holder, baseRef, affected }: EventOf<"closed">, commit: string): void {
  for (const { key, inputs } of affected) {
    const [lock, runs] = [ledger.locks[key], ledger.states[key]?.runs];
    const isOwn = lock?.holder === holder || lock?.holder === holderFor("train", baseRef);
    const isSame = isOwn && inputs !== UNKNOWN_INPUTS && lock.dirty?.matches === inputs;
    if (runs && isSame) Object.assign(runs, { commit, base: undefined });
  }
}

/** A stack's new name, or a provider's new version, often has an empty plan and so no apply. */
function noteMerged({ states }: Ledger, merged: StackWithStatus[]): void {
  for (const { record, status } of merged) {
    const state = states[record.key];
    if (!state || !isSettled(status)) continue;
    if (record.presence === "deleted")
      Object.assign(state, { versions: undefined, runs: state.runs && { ...state.runs, isGone: true } });
    else if (hasEmptyPlan({ record, status })) state.versions = record.plan?.versions ?? state.versions;
    if (state.contents && record.presence === "present") state.contents.stack = record.name;
  }
}

/**
 * Opens an issue for what a closed pull request left behind, and closes it once those stacks are released or the pull
 * request is reopened.
 */
export function reportLeftovers(ledger: Ledger, holder: string, pull: PullRequestChange, stamp: Stamp): void {
  if (pull.state === "open" && !pull.leftovers) return;
  const locks = locksOf(ledger, holder);

  if (pull.leftovers?.dirty && (pull.state === "open" || locks.length === 0)) {
    // A report that a dead run left undone would open its issue after this task has looked for it.
    cancelTask(ledger, holder, "report-dirty");
    enqueue(ledger, holder, { kind: "resolve-dirty" }, stamp);
    pull.leftovers = pull.state === "open" ? undefined : { ...pull.leftovers, dirty: false };
  }
  // If an apply is still running after the close, its result decides what is left behind.
  if (pull.state === "open" || pull.leftovers || locks.some(([, { claim }]) => claim)) return;

  const merged = pull.state === "merged";
  const dirty = locks.map(([, { stack }]) => stack);
  const unsettled = merged && !pull.merge ? unsettledOf(ledger, holder, stamp.at).map(({ name }) => name) : [];
  const outstanding = unsettled.filter((name) => !dirty.includes(name));
  reportDirty(ledger, holder, pull, stamp);
  if (outstanding.length > 0) enqueue(ledger, holder, { kind: "report-outstanding", stacks: outstanding }, stamp);
  pull.leftovers = { dirty: dirty.length > 0, outstanding };
}

export function reportDirty(ledger: Ledger, holder: string, { state }: PullRequestChange, stamp: Stamp): void {
  const locks = locksOf(ledger, holder).map(([, lock]) => lock);
  if (locks.length === 0) return;
  // Such a task is from an earlier close, and would close the new issue.
  cancelTask(ledger, holder, "resolve-dirty");
  const stacks = locks.map(({ stack }) => stack);
  const noWayBack = locks.some(({ dirty }) => dirty?.good === undefined) || undefined;
  enqueue(ledger, holder, { kind: "report-dirty", stacks, merged: state === "merged", noWayBack }, stamp);
}
