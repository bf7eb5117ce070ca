// Ends the changes that have no pull request of their own whose close would end them.
import { sourcePullsOf } from "./branches.js";
import { hasIssue, ofKind, type Change, type PullRequestChange } from "./change.js";
import type { EventOf } from "./events.js";
import { dirtyLocksOf, locksOf } from "./locks.js";
import { adjustLocks, unsettledOf } from "./needs.js";
import { enqueue } from "./outbox.js";
import type { LedgerRefusal } from "./refusal.js";
import { cancelRun, endRun, restRun, unparkEmptied } from "./runs.js";
import { endEnvironment } from "./split-jobs.js";
import { isSettled, statusesOf } from "./stack-status.js";
import { UNKNOWN_INPUTS, type Ledger } from "./state.js";

/** Gives up a change that has left nothing dirty. */
export function discard(ledger: Ledger, event: EventOf<"discarded">): LedgerRefusal | undefined {
  const change = ledger.changes[event.holder];
  const dirty = dirtyLocksOf(ledger, event.holder).map(([, { stack }]) => stack);
  if (dirty.length > 0) return { kind: "dirty", stacks: dirty, open: false };
  if (change?.kind === "run" && change.state === "open")
    (event.isAsked ? cancelRun : endRun)(ledger, event.holder, change, event);
  if (change?.state === "open") Object.assign(change, { state: "closed", closedAt: event.at });
  adjustLocks(ledger, event.holder, "keep", event);
  return undefined;
}

/** The stacks for which a pull request showed changes, and that its base had deleted by the time of its merge. */
function lostStacksOf({ stacks }: PullRequestChange, branch: Change): string[] {
  const exists = (key: string) => branch.stacks.some((record) => record.key === key && record.presence === "present");
  return stacks.flatMap(({ name, key, inputs, plan }) =>
    plan?.outcome === "changes" && inputs === UNKNOWN_INPUTS && !exists(key) ? name : [],
  );
}

/** A job has applied all that it may at this commit. The change closes, or what is left of it is outstanding. */
export function conclude(ledger: Ledger, event: EventOf<"concluded">): undefined {
  const { holder, outstanding, environment, at } = event;
  const change = ledger.changes[holder];
  if (!change) return;
  const left = new Set(unsettledOf(ledger, holder, at).map(({ key }) => key));
  for (const [source, pull] of sourcePullsOf(ledger, holder)) {
    if (!pull.merge || change.problem || pull.stacks.some(({ key }) => left.has(key))) continue;
    pull.merge.stage = "done";
    const stacks = lostStacksOf(pull, change);
    if (stacks.length === 0) continue;
    pull.leftovers = { dirty: pull.leftovers?.dirty ?? false, outstanding: stacks };
    enqueue(ledger, source, { kind: "report-outstanding", stacks }, event);
  }
  if (change.kind === "run") {
    if (change.state !== "open") return;
    if (outstanding) restRun(ledger, holder, change, event);
  }
  const isOver = left.size === 0 && !change.problem && locksOf(ledger, holder).length === 0;
  if (isOver) Object.assign(change, { state: "closed", closedAt: at });
  if (change.kind === "branch" || (change.kind === "train" && isOver))
    unparkEmptied(
      ledger,
      statusesOf(ledger, holder, at).filter(({ status }) => isSettled(status)),
      at,
    );
  // An empty list says that there is an issue to close.
  if (hasIssue(change)) change.outstanding = isOver ? change.outstanding && [] : (outstanding ?? change.outstanding);
  if (environment !== undefined) endEnvironment(ledger, holder, environment, event);
  else if (change.kind === "branch" && !outstanding) change.leftToRun = event.job.run;
}

/** Every job of these runs has succeeded. So a stack that a job left to the others, and that is still left, is no job's. */
export function noteStacksWithoutJob(ledger: Ledger, runs: number[], now: number): void {
  for (const [holder, any] of Object.entries(ledger.changes)) {
    const change = ofKind(any, "branch");
    if (!change || !runs.some((run) => run === change.leftToRun)) continue;
    change.leftToRun = undefined;
    change.withoutJob = unsettledOf(ledger, holder, now).flatMap(({ name, plan }) => (plan ? [] : name));
    if (change.withoutJob.length > 0) change.outstanding ??= [];
  }
}
