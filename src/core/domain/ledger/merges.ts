import { digestOf } from "../digest.js";
import type { Refusal } from "../rules/refusal.js";
import type { Pull } from "./change.js";
import type { EventOf, Observed, Stamp } from "./events.js";
import { changeIdOf, holderFor, type Holder } from "./holder.js";
import { locksOf } from "./locks.js";
import { adjustLocks, unsettledOf } from "./needs.js";
import { cancelWake, enqueue } from "./outbox.js";
import type { Job } from "./references.js";
import { visit } from "./split-jobs.js";
import type { Ledger } from "./state.js";
import { lineFor } from "./trains.js";

export const sameJob = (a: Job | undefined, b: Job | undefined): boolean => digestOf([a]) === digestOf([b]);

/** The pull requests merged into a branch whose delivery is at this stage, oldest first. */
export const mergesInto = (ledger: Ledger, branch: string, stage: "queued" | "reached"): [Holder, Pull][] =>
  Object.entries(ledger.pulls)
    .filter(([, { baseRef, delivery }]) => baseRef === branch && delivery?.stage === stage)
    .sort(([, a], [, b]) => (a.closedAt ?? 0) - (b.closedAt ?? 0));

/** A job that comes second does not fail: it leaves word for the one at work. */
export function takeLease(ledger: Ledger, { branch, from, dead, job, at }: EventOf<"turn-taken">): undefined {
  const known = (ledger.branches[branch] ??= { at: from });
  const free = !known.worker || sameJob(known.worker.job, job) || sameJob(known.worker.job, dead);
  Object.assign(
    known,
    { called: undefined },
    free ? { worker: { job, since: at }, again: undefined } : { again: true },
  );
  if (free) for (const kind of ["branch", "train"] as const) cancelWake(ledger, holderFor(kind, branch));
}

export function endLease(ledger: Ledger, event: EventOf<"turn-ended">): undefined {
  const known = ledger.branches[event.branch];
  if (!known || !sameJob(known.worker?.job, event.job)) return;
  if (known.again) enqueue(ledger, holderFor("branch", event.branch), { kind: "wake" }, event);
  for (const [held] of lineFor(ledger, event.branch, "held")) enqueue(ledger, held, { kind: "wake" }, event);
  // `called` goes too: planning a train cancels its wake-up, and a call that stayed would silence the next.
  ledger.branches[event.branch] = { at: known.at };
}

/** Only the job whose turn it is moves a branch on, so an older commit is never applied over a newer one. */
export function mayAdvance(ledger: Ledger, { baseRef, job }: Observed & Stamp): Refusal | undefined {
  return sameJob(ledger.branches[baseRef]?.worker?.job, job) ? undefined : { kind: "superseded" };
}

export function advance(ledger: Ledger, pull: Pull, { head, baseRef, merges = [] }: Observed): void {
  const from = ledger.branches[baseRef]?.at;
  pull.surveyed = pull.problem ? (pull.surveyed ?? from) : undefined;
  ledger.branches[baseRef] = { ...ledger.branches[baseRef], at: head };
  for (const { delivery } of merges.flatMap((holder) => ledger.pulls[holder] ?? []))
    if (delivery) Object.assign(delivery, { stage: "reached", from });
  inherit(ledger, pull, merges);
}

/** What a pull request decided for its stacks holds for whatever applies it. */
export function inherit(ledger: Ledger, pull: Pull, from: Holder[]): void {
  const decided = from.flatMap((holder) => ledger.pulls[holder]?.stacks ?? []);
  for (const entry of pull.stacks) {
    const reviewed = decided.filter(({ key }) => key === entry.key);
    if (reviewed.length === 0) continue;
    if (entry.presence === "deleted") entry.fate ??= reviewed.findLast(({ fate }) => fate)?.fate;
    entry.flags = reviewed.flatMap(({ flags = [] }) => flags).filter((flag) => flag.startsWith("-replace="));
  }
}

/** The pull requests whose changes a holder applies for them. */
export function sourcePullsOf(ledger: Ledger, holder: Holder): [Holder, Pull][] {
  const pull = ledger.pulls[holder];
  if (pull && changeIdOf(holder).kind === "branch") return mergesInto(ledger, pull.baseRef, "reached");
  return (pull?.riders ?? []).flatMap(({ holder, head }): [Holder, Pull][] => {
    const member = ledger.pulls[holder];
    return member?.head === head ? [[holder, member]] : [];
  });
}

/** Gives up a change that has left nothing dirty. */
export function discard(ledger: Ledger, event: EventOf<"discarded">): Refusal | undefined {
  const pull = ledger.pulls[event.holder];
  const dirty = locksOf(ledger, event.holder).flatMap(([, { dirty, stack }]) => (dirty ? stack : []));
  if (dirty.length > 0) return { kind: "dirty", stacks: dirty, open: false };
  if (pull?.state === "open") Object.assign(pull, { state: "closed", closedAt: event.at });
  adjustLocks(ledger, event.holder, "keep", event);
  return undefined;
}

/** The worker has applied all that it may at this commit. What is left is outstanding. */
export function deliver(ledger: Ledger, event: EventOf<"delivered">): undefined {
  const { holder, outstanding, environment, at } = event;
  const pull = ledger.pulls[holder];
  if (!pull) return;
  const left = new Set(unsettledOf(ledger, holder, at).map(({ key }) => key));
  for (const [, { delivery, stacks }] of sourcePullsOf(ledger, holder)) {
    if (delivery && !pull.problem && !stacks.some(({ key }) => left.has(key))) delivery.stage = "done";
  }
  if (left.size > 0 || pull.problem || locksOf(ledger, holder).length > 0)
    pull.outstanding = outstanding ?? pull.outstanding;
  else Object.assign(pull, { state: "closed", closedAt: at, outstanding: pull.outstanding && [] });
  if (environment !== undefined && !pull.riders) visit(ledger, holder, environment, event);
}
