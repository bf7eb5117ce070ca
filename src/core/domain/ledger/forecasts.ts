// Keeps the forecasts of a change in step with the plans that they rest on.
import { dependentsOf } from "../stacks/layers.js";
import type { Details, Stamp } from "./events.js";
import type { Holder } from "./holder.js";
import { waiterOf } from "./locks.js";
import { enqueue } from "./outbox.js";
import type { StoredFile } from "./references.js";
import type { StackRecord } from "./stack-record.js";
import { isSettled, statusesOf } from "./stack-status.js";
import type { Ledger } from "./state.js";

/** A rollback and a sandbox need no review that a forecast could inform, and a drift issue has one stack. */
export const makesForecasts = (kind: Details["kind"] | undefined): boolean =>
  kind === "pull-request" || kind === "branch" || kind === "train" || kind === "merge-group";

/** The stacks that still wait for an upstream stack, whose plan is newer than their forecast. */
function outdatedForecasts(ledger: Ledger, holder: Holder, now: number): string[] {
  const unsettled = statusesOf(ledger, holder, now).flatMap(({ record, status }) => (isSettled(status) ? [] : record));
  const waits = ({ dependsOn }: StackRecord) => unsettled.some(({ name }) => dependsOn.includes(name));
  return unsettled.flatMap((record) => (record.plan?.forecast?.outdated && waits(record) ? record.name : []));
}

/**
 * Call this once `recorded` have their new plans. `changed` are those of them that do other than was shown before.
 * A pull request is woken to make its outdated forecasts again.
 */
export function outdateForecasts(
  ledger: Ledger,
  holder: Holder,
  { recorded, changed }: Record<"recorded" | "changed", StackRecord[]>,
  stamp: Stamp,
): void {
  const { kind, stacks = [] } = ledger.changes[holder] ?? {};
  const after = (upstream: StackRecord[]) =>
    dependentsOf(
      stacks,
      upstream.map(({ name }) => name),
    );
  const early = recorded.filter(({ plan }) => plan?.forecast?.outdated);
  const older = after(changed).filter((record) => !recorded.includes(record));
  for (const { plan, presence } of makesForecasts(kind) ? [...older, ...after(early)] : []) {
    // What a failed apply has left is for a person to plan.
    if (plan && presence === "present" && (plan.used ?? "applied") === "applied")
      plan.forecast = { ...plan.forecast, outdated: true };
  }

  // Other jobs' plans may outdate more. The last of them asks.
  if (kind !== "pull-request" || stacks.some(({ planning }) => planning)) return;
  const due = outdatedForecasts(ledger, holder, stamp.at);
  if ([...recorded, ...after(recorded)].some(({ name }) => due.includes(name)))
    enqueue(ledger, holder, { kind: "wake" }, stamp);
}

/** The only stacks that a wake-up is to plan. Undefined unless it is for outdated forecasts. */
export function forecastsToWake(ledger: Ledger, holder: Holder, now: number): string[] | undefined {
  const madeInQueue = ledger.changes[holder]?.stacks.some(({ plan }) => plan?.speculative === "waiting");
  const due = outdatedForecasts(ledger, holder, now);
  return due.length === 0 || (madeInQueue && !waiterOf(ledger, holder)) ? undefined : due;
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
