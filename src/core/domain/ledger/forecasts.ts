// Keeps the forecasts of a change in step with the plans that they rest on.
import { dependentsOf } from "../stacks/layers.js";
import type { Stamp } from "./events.js";
import type { Holder } from "./holder.js";
import { waiterOf } from "./locks.js";
import { enqueue } from "./outbox.js";
import type { StoredFile } from "./references.js";
import type { StackRecord } from "./stack-record.js";
import { isSettled, statusesOf } from "./stack-status.js";
import type { Ledger } from "./state.js";

/** The stacks that still wait for an upstream stack, whose plan is newer than their forecast. */
export const outdatedForecasts = (ledger: Ledger, holder: Holder, now: number): string[] =>
  statusesOf(ledger, holder, now).flatMap(({ record, status }) => {
    const waits = "forecast" in status || (status.kind === "errored" && status.upstream !== undefined);
    return waits && record.plan?.forecast?.outdated ? record.name : [];
  });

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
  for (const { plan } of [...older, ...after(early)]) if (plan?.forecast) plan.forecast.outdated = true;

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
