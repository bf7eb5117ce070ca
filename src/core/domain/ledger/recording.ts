import { awaiting } from "./assigning.js";
import type { Change } from "./change.js";
import type { EventOf, Planned } from "./events.js";
import { carryBasis, outdateForecasts } from "./forecasts.js";
import { forget } from "./forgetting.js";
import { ownerOf, type Holder } from "./holder.js";
import { locksOf, waiterOf } from "./locks.js";
import { adjustLocks, targetOf } from "./needs.js";
import { cancelTask, enqueue } from "./outbox.js";
import type { LedgerRefusal } from "./refusal.js";
import { noteRolledBack } from "./rollbacks.js";
import { recordSightings } from "./sightings.js";
import { areReviewsSpent } from "./spent-approvals.js";
import { planIdOf, type StackRecord } from "./stack-record.js";
import { isMergeUnapplied, isSettled, stalenessOf, statusesOf } from "./stack-status.js";
import type { Ledger } from "./state.js";
import { rejoin } from "./trains.js";

export function recordPlans(ledger: Ledger, event: EventOf<"planned">): LedgerRefusal | undefined {
  const { holder } = event;
  const awaited = awaiting(ledger, holder, event.ticket);
  if (awaited.length === 0) return { kind: "superseded" };

  for (const record of awaited) {
    const result = event.plans.find(({ stack }) => stack === record.name);
    record.planning = undefined;
    record.plan = result?.plan;
    const change = ledger.changes[holder];
    if (change && result?.plan.outcome === "changes" && areReviewsSpent(change, record)) record.shown = undefined;
    if (change && result) show(change, record, result);
    if (result?.took !== undefined) (ledger.states[record.key] ??= { applies: 0 }).planTime = result.took;
    const state = ledger.states[record.key];
    // A plan that began before the latest apply ended cannot show that the state which that apply left unsaved has been
    // restored.
    if (state && result?.restored && result.plan.counters[record.key] === state.applies) state.unsaved = undefined;
  }

  const sightings = awaited.flatMap(({ name: stack, key }) => {
    const sighting = event.plans.find((result) => result.stack === stack)?.sighting;
    return sighting ? { ...sighting, key, stack } : [];
  });
  recordSightings(ledger, sightings, event);

  const owner = ownerOf(holder);
  for (const { record, status } of statusesOf(ledger, holder, event.at)) {
    const lock = ledger.locks[record.key];
    if (status.kind !== "unchanged" || lock?.holder !== owner || !lock.dirty) continue;
    lock.dirty.matches = targetOf(record);
    if (owner !== holder) noteRolledBack(ledger, owner, record.key, event);
  }
  outdateForecasts(ledger, holder, awaited, event);
  rejoin(ledger, holder, event);

  const waited = waiterOf(ledger, holder) !== undefined;
  adjustLocks(ledger, holder, event.locking, event);
  // Empty plans have freed the holder from the stacks that it waited for, so the other plans can now be saved.
  const served = waited && !waiterOf(ledger, holder) && !ledger.changes[holder]?.cycle;
  if (served && awaited.some(({ plan }) => plan?.speculative === "waiting"))
    enqueue(ledger, holder, { kind: "wake" }, event);
  else if (awaited.some((record) => isOvertaken(ledger, record, event)))
    enqueue(ledger, holder, { kind: "wake" }, event);
  return undefined;
}

/** Whether the lock's last holder outdated this plan before it let go. No queue will ask for a new plan then. */
function isOvertaken(ledger: Ledger, record: StackRecord, { holder, plans, at }: EventOf<"planned">): boolean {
  const result = plans.find(({ stack }) => stack === record.name);
  if (!result?.beforeLock || ledger.locks[record.key]?.holder !== holder) return false;
  return stalenessOf(ledger, record, result.plan, at) !== undefined;
}

function show(
  change: Change,
  record: StackRecord,
  { plan, remainder, foreseen, outline }: Planned["plans"][number],
): void {
  const { fingerprint, report } = plan;
  if (plan.outcome !== "changes" || fingerprint === undefined) return;
  const before = record.shown;
  const reviewed =
    before?.fingerprint === fingerprint || (before?.tried && remainder) || (before?.forecast && foreseen);
  record.shown = {
    fingerprint,
    report,
    since: reviewed ? before.since : undefined,
    tried: !!reviewed && before.tried,
    forecast: plan.forecast?.assumed,
    approvers: reviewed ? before.approvers : undefined,
    revision: change.kind === "pull-request" ? { head: plan.head, outline } : undefined,
    earlier: reviewed || before?.since === undefined ? before?.earlier : before.revision,
  };
  if (reviewed) carryBasis(change.stacks, record.name, before.fingerprint, fingerprint);
}

/** A comment that names a plan by its id is the commenter's approval of exactly that plan. */
export function approve(ledger: Ledger, { holder, plans, by }: EventOf<"approved">): LedgerRefusal | undefined {
  const named = ledger.changes[holder]?.stacks.filter(({ plan }) => plan && plans.includes(planIdOf(plan))) ?? [];
  if (named.length === 0) return { kind: "moved" };
  for (const { shown } of named) if (shown) shown.approvers = [...new Set([...(shown.approvers ?? []), by])];
  return undefined;
}

/** A run has made GitHub match the ledger. From now on, approvals of what it published count. */
export function recordPublished(ledger: Ledger, event: EventOf<"published">): undefined {
  const { tasks, publications, deferred = [] } = event;
  ledger.outbox = ledger.outbox.filter(({ id }) => !tasks.includes(id));
  for (const holder of deferred) {
    cancelTask(ledger, holder, "update-comment");
    enqueue(ledger, holder, { kind: "update-comment" }, event);
  }

  for (const { holder, head, fingerprints, closed, issue, at } of publications) {
    const change = ledger.changes[holder];
    if (change?.kind === "run") change.issue ??= issue;
    if (change?.head !== head) continue;
    if (change.kind === "pull-request" && change.state === "open") change.diff.since ??= at;
    for (const { shown } of change.stacks) if (shown && fingerprints.includes(shown.fingerprint)) shown.since ??= at;

    if (!closed || change.state === "open" || isMergeUnapplied(change) || locksOf(ledger, holder).length > 0) continue;
    if (change.kind === "sandbox") forgetDestroyed(ledger, holder, at);
    forget(ledger, holder, change.version);
  }
}

/** Each pull request's sandbox has states of its own, which would pile up in the ledger. */
function forgetDestroyed(ledger: Ledger, holder: Holder, now: number): void {
  for (const { record, status } of statusesOf(ledger, holder, now)) {
    if (record.presence !== "deleted" || !isSettled(status)) continue;
    for (const known of [ledger.states, ledger.stats ?? {}]) Reflect.deleteProperty(known, record.key);
  }
}

export function recordReminders(ledger: Ledger, { issues }: EventOf<"reminders-listed">): undefined {
  ledger.reminders = issues.length > 0 ? issues : undefined;
}
