import { digestOf } from "../digest.js";
import type { Refusal } from "../rules/refusal.js";
import { cancelWake, owe } from "./errands.js";
import type { EventOf, Observed, Stamp } from "./events.js";
import { holderFor, type Holder } from "./holder.js";
import { locksOf } from "./locks.js";
import { unsettledOf } from "./needs.js";
import type { Job, Ledger, Pull } from "./state.js";

export const sameJob = (a: Job | undefined, b: Job | undefined): boolean => digestOf([a]) === digestOf([b]);

/** The pull requests merged into a branch whose delivery is at this stage, oldest first. */
export const mergesInto = (ledger: Ledger, branch: string, stage: "queued" | "reached"): [Holder, Pull][] =>
  Object.entries(ledger.pulls)
    .filter(([, { baseRef, delivery }]) => baseRef === branch && delivery?.stage === stage)
    .sort(([, a], [, b]) => (a.closedAt ?? 0) - (b.closedAt ?? 0));

/** A job that comes second does not fail: it leaves word for the one at work. */
export function takeTurn(ledger: Ledger, { branch, from, dead, job, at }: EventOf<"turn-taken">): undefined {
  const known = (ledger.branches[branch] ??= { at: from });
  const free = !known.worker || sameJob(known.worker.job, job) || sameJob(known.worker.job, dead);
  Object.assign(known, free ? { worker: { job, since: at }, again: undefined } : { again: true });
  if (free) cancelWake(ledger, holderFor("branch", branch));
}

export function endTurn(ledger: Ledger, event: EventOf<"turn-ended">): undefined {
  const known = ledger.branches[event.branch];
  if (!known || !sameJob(known.worker?.job, event.job)) return;
  if (known.again) owe(ledger, holderFor("branch", event.branch), { kind: "wake" }, event);
  ledger.branches[event.branch] = { at: known.at };
}

/** Only the job whose turn it is moves a branch on, so an older commit is never applied over a newer one. */
export function mayAdvance(ledger: Ledger, { baseRef, job }: Observed & Stamp): Refusal | undefined {
  return sameJob(ledger.branches[baseRef]?.worker?.job, job) ? undefined : { kind: "superseded" };
}

/** What a pull request decided for its stacks holds for its merge too. */
export function advance(ledger: Ledger, pull: Pull, { head, baseRef, merges = [] }: Observed): void {
  pull.surveyed = pull.problem ? (pull.surveyed ?? ledger.branches[baseRef]?.at) : undefined;
  ledger.branches[baseRef] = { ...ledger.branches[baseRef], at: head };
  for (const merged of merges.flatMap((holder) => ledger.pulls[holder] ?? [])) {
    if (merged.delivery) merged.delivery.stage = "reached";
    for (const entry of pull.stacks) {
      const reviewed = merged.stacks.find(({ key }) => key === entry.key);
      if (!reviewed) continue;
      if (entry.presence === "deleted") entry.fate ??= reviewed.fate;
      entry.flags = reviewed.flags?.filter((flag) => flag.startsWith("-replace="));
    }
  }
}

/** The worker has applied all that it may at this commit. What is left is outstanding. */
export function deliver(ledger: Ledger, { holder, outstanding, at }: EventOf<"delivered">): undefined {
  const pull = ledger.pulls[holder];
  if (!pull) return;
  const left = new Set(unsettledOf(ledger, holder, at).map(({ key }) => key));
  for (const [, { delivery, stacks }] of mergesInto(ledger, pull.baseRef, "reached")) {
    if (delivery && !pull.problem && !stacks.some(({ key }) => left.has(key))) delivery.stage = "done";
  }
  if (left.size > 0 || pull.problem || locksOf(ledger, holder).length > 0) pull.outstanding = outstanding;
  else Object.assign(pull, { state: "closed", closedAt: at });
}
