// Keeps the forecasts of a change in step with the plans that they rest on.
import { dependentsOf } from "../stacks/layers.js";
import { pullAt } from "./change.js";
import type { Details, Stamp } from "./events.js";
import type { Holder } from "./holder.js";
import { waiterOf } from "./locks.js";
import { enqueue } from "./outbox.js";
import type { StoredFile } from "./references.js";
import type { PlanRecord, StackRecord } from "./stack-record.js";
import { isSettled, statusesOf } from "./stack-status.js";
import type { Ledger } from "./state.js";

/** A rollback and a sandbox need no review that a forecast could inform, and a drift issue has one stack. */
export const makesForecasts = (kind: Details["kind"] | undefined): boolean =>
  kind === "pull-request" || kind === "branch" || kind === "train" || kind === "run" || kind === "merge-group";

/** How a dependent's `basis` names this plan. A failed plan is the basis of nothing. */
export const asBasis = (plan: Pick<PlanRecord, "outcome" | "fingerprint"> | undefined): string | undefined =>
  plan && plan.outcome !== "errored" ? (plan.fingerprint ?? "") : undefined;

/** Each stack that waits for upstream stacks, with those. */
function waitingIn(ledger: Ledger, holder: Holder, now: number): { record: StackRecord; upstream: StackRecord[] }[] {
  const unsettled = statusesOf(ledger, holder, now).flatMap(({ record, status }) => (isSettled(status) ? [] : record));
  const byName = new Map(unsettled.map((record) => [record.name, record]));
  return unsettled
    .map((record) => ({ record, upstream: record.dependsOn.flatMap((name) => byName.get(name) ?? []) }))
    .filter(({ upstream }) => upstream.length > 0);
}

/** The stacks that still wait for an upstream stack, which has another plan than they were planned on. */
export const outdatedForecasts = (ledger: Ledger, holder: Holder, now: number): string[] =>
  waitingIn(ledger, holder, now).flatMap(({ record }) => (record.plan?.forecast?.outdated ? record.name : []));

/** A plan that keeps the approvals of the one before it does no more than that, so the forecasts made on that one hold. */
export function carryBasis(stacks: StackRecord[], name: string, from: string, to: string): void {
  for (const { plan } of stacks) if (plan?.basis?.[name] === from) plan.basis[name] = to;
}

/** Call this once `recorded` have their new plans. A pull request is woken to make its outdated forecasts again. */
export function outdateForecasts(ledger: Ledger, holder: Holder, recorded: StackRecord[], stamp: Stamp): void {
  for (const {
    record: { plan },
    upstream,
  } of waitingIn(ledger, holder, stamp.at)) {
    // What a failed apply has left is for a person to plan.
    if (!plan?.basis || (plan.used ?? "applied") !== "applied") continue;
    const hasMoved = ({ name, inputs, plan: own }: StackRecord) =>
      own?.forecast?.outdated ??
      (own?.inputs === inputs && !own.used && ![undefined, plan.basis?.[name]].includes(asBasis(own)));
    if (upstream.some(hasMoved)) plan.forecast = { ...plan.forecast, outdated: true };
  }

  const pull = pullAt(ledger, holder);
  // Other jobs' plans may outdate more. The last of them asks.
  if (!pull || pull.stacks.some(({ planning }) => planning)) return;
  const names = recorded.map(({ name }) => name);
  const affected = [...names, ...dependentsOf(pull.stacks, names).map(({ name }) => name)];
  const isWoken = ledger.outbox.some((due) => due.holder === holder && due.task.kind === "wake");
  if (isWoken || !outdatedForecasts(ledger, holder, stamp.at).some((name) => affected.includes(name))) return;
  enqueue(ledger, holder, { kind: "wake" }, stamp);
  pull.wokenForForecasts = true;
}

/** The only stacks that a wake-up is to plan, which may be none by now. Undefined unless it is for forecasts. */
export function forecastsToWake(ledger: Ledger, holder: Holder, now: number): string[] | undefined {
  const pull = pullAt(ledger, holder);
  // The wake-up for its turn may have been sent first, and not yet run.
  const hasItsTurn = pull?.stacks.some(({ plan }) => plan?.speculative === "waiting") && !waiterOf(ledger, holder);
  return pull?.wokenForForecasts && !hasItsTurn ? outdatedForecasts(ledger, holder, now) : undefined;
}

/** The reports that hold the planned outputs for the forecasts of these stacks. */
export function upstreamReports(ledger: Ledger, holder: Holder, due: StackRecord[], now: number): StoredFile[] {
  const needed = new Set(due.flatMap(({ dependsOn }) => dependsOn));
  return statusesOf(ledger, holder, now)
    .toReversed()
    .flatMap(({ record: { name, dependsOn, plan }, status }) => {
      if (!needed.has(name) || isSettled(status)) return [];
      for (const earlier of dependsOn) needed.add(earlier);
      return plan?.report ?? [];
    });
}
