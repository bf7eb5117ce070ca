// The runs that a sweep starts for the schedules.
import type { Config } from "../config/schema.js";
import { RunSpec } from "../ledger/change.js";
import { driftHolder } from "../ledger/holder.js";
import { pauseOn } from "../ledger/pauses.js";
import { Refusal } from "../ledger/refusal.js";
import { openRuns } from "../ledger/runs.js";
import { Ledger } from "../ledger/state.js";
import { codeStatusOf } from "../ledger/stats.js";
import { groupBy } from "../stacks/group-by.js";
import type { Stack } from "../stacks/stack.js";
import { dueBySchedule, parkableAmong, restorableAmong, type ParkingFacts } from "./parking.js";
import { mergeRefusals } from "./refusal.js";
import { windowsFor } from "./windows.js";

interface Options {
  now: number;
  /** Jobs are split, so a run can have only the stacks of one GitHub environment. */
  isSplit: boolean;
}

export function runsDue(
  rules: Config,
  around: ParkingFacts,
  branch: string,
  { now, isSplit }: Options,
): { specs: RunSpec[]; refusals: Refusal[] } {
  const { ledger } = around;
  const refusals: Refusal[] = [];
  const taken = new Set(openRuns(ledger).flatMap(([, { stacks }]) => stacks.map(({ key }) => key)));
  const dueTo = (action: "park" | "restore") =>
    around.stacks.filter((stack) => {
      const { name, lockKey: key } = stack;
      if (taken.has(key) || dueBySchedule(rules, ledger, stack, now) !== action) return false;
      const refusal =
        pauseOn(ledger, { key, name, windows: windowsFor(rules, stack) }, now) ??
        (action === "park" ? unapplied(ledger, branch, stack) : undefined);
      if (refusal) refusals.push(refusal);
      return !refusal;
    });
  const jobOf = (stack: Stack) => (isSplit ? JSON.stringify([stack.githubEnvironment, stack.runner]) : "");
  const commitOf = ({ lockKey }: Stack) => ledger.states[lockKey]?.parked?.commit;

  const parkable = parkableAmong(around, dueTo("park"));
  const restorable = restorableAmong(around, dueTo("restore"));
  const parks = [...groupBy(parkable.stacks, (stack) => [jobOf(stack)]).values()].map(
    (group) => parkableAmong(around, group).stacks,
  );
  const restores = [...groupBy(restorable, (stack) => [`${commitOf(stack) ?? ""} ${jobOf(stack)}`]).values()].map(
    (group) => restorableAmong(around, group),
  );
  // A stack that must follow those of another run is left to the sweep after that run.
  const isAwaited = [...parks, ...restores].flat().length < parkable.stacks.length + restorable.length || undefined;
  const specOf = (group: Stack[]): RunSpec => ({ stacks: group.map(({ name }) => name), scheduled: true, isAwaited });
  const specs: RunSpec[] = [
    ...parks.map((group) => ({ ...specOf(group), destroy: true as const })),
    ...restores.map((group) => ({ ...specOf(group), commit: group.map(commitOf)[0] })),
  ];
  return {
    specs: specs.filter(({ stacks }) => stacks.length > 0),
    refusals: mergeRefusals([...refusals, ...parkable.refusals]),
  };
}

/** Set where a drift check has failed to show that the stack's code is applied. */
function unapplied(ledger: Ledger, branch: string, { name, lockKey: key, inputs }: Stack): Refusal | undefined {
  const { found, failingSince } = ledger.drift?.[driftHolder(branch, name)] ?? {};
  const isInDoubt = (found ?? failingSince) !== undefined && codeStatusOf(ledger, { key, inputs }) !== "applied";
  return isInDoubt ? { kind: "unparkable", stack: name, why: "unapplied", by: [] } : undefined;
}
