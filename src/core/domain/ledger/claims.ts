import type { Refusal } from "../rules/refusal.js";
import type { PlanRecord, StackRecord } from "./change.js";
import type { Claimed, EventOf } from "./events.js";
import { ownerOf } from "./holder.js";
import { waiterOf } from "./locks.js";
import { targetOf } from "./needs.js";
import { isTargeted, statusesOf } from "./stack-status.js";
import type { Ledger } from "./state.js";
import { lacksMember } from "./trains.js";

const APPLIED_KEPT = 10;

/** The short fingerprint that is shown beside a plan. */
export const planIdOf = (plan: PlanRecord): string => plan.fingerprint?.slice(0, 8) ?? "";

/** The one decision that lets an engine write to a state. It consumes the plans and dirties their stacks. */
export function claim(ledger: Ledger, event: EventOf<"claimed">): Refusal | undefined {
  const { holder, head, by, job, at } = event;
  const pull = ledger.pulls[holder];
  if (pull?.state !== "open") return { kind: "closed" };
  if (pull.head !== head || pull.problem || pull.clash || lacksMember(ledger, holder)) return { kind: "moved" };
  if (ledger.freeze) return { kind: "frozen", freeze: ledger.freeze };

  const owner = ownerOf(holder);
  const statuses = statusesOf(ledger, holder, at);
  for (const { stack, bundle, approvers, touched } of event.plans) {
    const { entry, status } = statuses.find(({ entry }) => entry.name === stack) ?? {};
    const excused = status?.kind === "denied" && event.breakGlass;
    if (entry && status && status.kind !== "ready" && !excused) return { kind: "not-ready", stack, status };
    if (entry?.plan?.bundle?.sha256 !== bundle) return { kind: "moved" };

    const { plan, key } = entry;
    const lock = ledger.locks[key];
    if (lock?.holder !== owner || lock.claim || waiterOf(ledger, holder) || (owner !== holder && !lock.dirty))
      return { kind: "lock-lost", stack };
    const refusal = bind(ledger, entry, plan, event);
    if (refusal) return refusal;

    plan.used = "claimed";
    pull.visited = undefined;
    for (const dependent of pull.stacks.filter(({ upstream }) => upstream.includes(key))) {
      // What it was applied with is about to change under it.
      const other = ledger.locks[dependent.key];
      if (other?.holder === owner && other.dirty && dependent.presence === "present") other.dirty.matches = undefined;
    }
    const attempt = {
      stack,
      plan: planIdOf(plan),
      counts: plan.counts,
      head,
      by,
      approvers,
      job,
      at,
      exception: event.reason,
    };
    lock.claim = { ...attempt, id: event.claim, holder, inputs: isTargeted(entry) ? "" : targetOf(entry) };
    // A destroy or a rollback starts from the tree that built the stack, which stays the one to go back to.
    const built = (entry.presence === "deleted" || owner !== holder) && lock.dirty ? lock.dirty : pull;
    const applied = lock.dirty ? lock.dirty.applied : [];
    lock.dirty = {
      ...{ head: built.head, base: built.base, baseRef: pull.baseRef },
      good: lock.dirty ? lock.dirty.good : (entry.from ?? pull.base),
      applied: applied && applied.length < APPLIED_KEPT ? [...applied, entry.plan.bundle] : undefined,
      touched: [...new Set([...(lock.dirty?.touched ?? []), ...touched])],
    };
  }
  return undefined;
}

/** Two lock keys on one state would let two holders write to it. */
function bind(ledger: Ledger, entry: StackRecord, { identity }: PlanRecord, event: Claimed): Refusal | undefined {
  for (const [key, other] of Object.entries(ledger.states)) {
    if (key === entry.key || identity === undefined || other.identity !== identity) continue;
    if (key in ledger.locks || event.keysInUse.includes(key)) {
      return { kind: "state-shared", stack: entry.name, other: ledger.locks[key]?.stack ?? key };
    }
    other.identity = undefined;
  }
  const state = (ledger.states[entry.key] ??= { applies: 0 });
  state.identity = identity;
  state.applies += 1;
  return undefined;
}
