import type { Refusal } from "../rules/refusal.js";
import type { StackRecord } from "./change.js";
import { planIdOf } from "./claims.js";
import type { EventOf, Planned } from "./events.js";
import { ownerOf } from "./holder.js";
import { locksOf, waiterOf } from "./locks.js";
import { adjustLocks, targetOf } from "./needs.js";
import { enqueue } from "./outbox.js";
import { noteRolledBack } from "./rollbacks.js";
import { isMergeUnapplied, statusesOf } from "./stack-status.js";
import type { Ledger } from "./state.js";
import { rejoin } from "./trains.js";

const GONE_KEPT = 200;

export function recordPlans(ledger: Ledger, event: EventOf<"planned">): Refusal | undefined {
  const { holder } = event;
  const awaited = ledger.pulls[holder]?.stacks.filter(({ planning }) => planning?.ticket === event.ticket) ?? [];
  if (awaited.length === 0) return { kind: "superseded" };

  for (const entry of awaited) {
    const result = event.plans.find(({ stack }) => stack === entry.name);
    entry.planning = undefined;
    entry.plan = result?.plan;
    if (result) show(entry, result);
    if (result?.took !== undefined) (ledger.states[entry.key] ??= { applies: 0 }).planTime = result.took;
    const state = ledger.states[entry.key];
    // A plan that began before the latest apply ended has not seen what that left unsaved.
    if (state && result?.restored && result.plan.counters[entry.key] === state.applies) state.unsaved = undefined;
  }

  const owner = ownerOf(holder);
  for (const { entry, status } of statusesOf(ledger, holder, event.at)) {
    const lock = ledger.locks[entry.key];
    if (status.kind !== "unchanged" || lock?.holder !== owner || !lock.dirty) continue;
    lock.dirty.matches = targetOf(entry);
    if (owner !== holder) noteRolledBack(ledger, owner, entry.key, event);
  }
  rejoin(ledger, holder, event);

  const waited = waiterOf(ledger, holder) !== undefined;
  adjustLocks(ledger, holder, event.locking, event);
  // Its empty plans freed it from the stacks that it waited for, so the other plans can now be saved.
  const served = waited && !waiterOf(ledger, holder) && !ledger.pulls[holder]?.cycle;
  if (served && awaited.some(({ plan }) => plan?.speculative === "waiting"))
    enqueue(ledger, holder, { kind: "wake" }, event);
  return undefined;
}

function show(entry: StackRecord, { plan, remainder }: Planned["plans"][number]): void {
  const { fingerprint, report } = plan;
  if (plan.outcome !== "changes" || fingerprint === undefined) return;
  const before = entry.shown;
  const reviewed = before?.fingerprint === fingerprint || (before?.tried && remainder);
  entry.shown = {
    fingerprint,
    report,
    since: reviewed ? before.since : undefined,
    tried: !!reviewed && before.tried,
    approvers: reviewed ? before.approvers : undefined,
  };
}

/** A comment that names a plan by its id is the commenter's approval of exactly that plan. */
export function approve(ledger: Ledger, { holder, plans, by }: EventOf<"approved">): Refusal | undefined {
  const named = ledger.pulls[holder]?.stacks.filter(({ plan }) => plan && plans.includes(planIdOf(plan))) ?? [];
  if (named.length === 0) return { kind: "moved" };
  for (const { shown } of named) if (shown) shown.approvers = [...new Set([...(shown.approvers ?? []), by])];
  return undefined;
}

/** A run has made GitHub match the ledger. From now on, approvals of what it published count. */
export function recordPublished(ledger: Ledger, { errands, publications }: EventOf<"settled">): undefined {
  ledger.errands = ledger.errands.filter(({ id }) => !errands.includes(id));

  for (const { holder, head, fingerprints, closed, at } of publications) {
    const pull = ledger.pulls[holder];
    if (pull?.head !== head) continue;
    if (pull.state === "open") pull.diff.since ??= at;
    for (const { shown } of pull.stacks) if (shown && fingerprints.includes(shown.fingerprint)) shown.since ??= at;

    if (closed && pull.state !== "open" && !isMergeUnapplied(pull) && locksOf(ledger, holder).length === 0) {
      Reflect.deleteProperty(ledger.pulls, holder);
      ledger.gone = [...ledger.gone, { holder, version: pull.version }].slice(-GONE_KEPT);
    }
  }
}
