// The sweep's part in runs. It records one for the stacks that are due, and asks for a job to carry it out.
import { isSameData } from "../../../domain/digest.js";
import { ofKind, RunSpec } from "../../../domain/ledger/change.js";
import { runHolder, type Holder } from "../../../domain/ledger/holder.js";
import { isDirty } from "../../../domain/ledger/locks.js";
import { unsettledOf } from "../../../domain/ledger/needs.js";
import { Refusal } from "../../../domain/ledger/refusal.js";
import { isParked, openRuns } from "../../../domain/ledger/runs.js";
import { StackRecord, type AffectedStack } from "../../../domain/ledger/stack-record.js";
import { codeStatusOf } from "../../../domain/ledger/stats.js";
import { explainAt } from "../../../domain/render/refusals.js";
import { describeRun } from "../../../domain/render/runs.js";
import { isRefused } from "../../../domain/rules/outcome.js";
import { dueBySchedule } from "../../../domain/rules/parking.js";
import { runsDue } from "../../../domain/rules/schedules.js";
import { sentence } from "../../../domain/text/prose.js";
import { recordChange } from "../../pipeline/plan.js";
import type { EnginePorts, Ports, RepairPorts } from "../../ports.js";
import { deploysFrom } from "../../stacks/deployed.js";
import { issueOf } from "../../sync/threads.js";
import type { IssuePorts } from "../drift/issues.js";
import { planForDrift, resolveDeployed, type Deployed } from "../drift/plans.js";
import { publishCheck } from "../drift/recheck.js";
import { resolveRun, parkingFacts, type RunPorts } from "./resolve.js";

type SchedulePorts = RunPorts & RepairPorts & Ports<"checks" | "isSplit" | "links">;

export interface Started {
  specs: RunSpec[];
  /** Why stacks that are due stay as they are for now. */
  refusals: Refusal[];
}

/** Returns sentences for the sweep's summary. One run's error goes to `later`, and holds up no schedule. */
export async function sweepRuns(
  s: SchedulePorts & Ports<"issues">,
  later: (error: unknown) => void,
): Promise<string[]> {
  for (const [holder] of openRuns(await s.ledger.current()))
    await cancelIfClosed(s, holder)
      .then((isCancelled) => (isCancelled ? undefined : wakeIfWindowMoved(s, holder)))
      .catch(later);
  const { specs, refusals } = await startSchedules(s);
  return [
    ...specs.map((spec) => `A schedule has begun to ${describeRun(spec)}.`),
    ...refusals.slice(0, 20).map((refusal) => {
      const { cause, remedy } = explainAt({ kind: "run" }, refusal);
      // The other remedies end in giving a command again, and nobody gave one.
      const isUseful = ["problem", "frozen", "parked"].includes(refusal.kind);
      return `A schedule waits. ${sentence({ cause, remedy: isUseful ? remedy : undefined })}`;
    }),
  ];
}

/** Closing a run's issue cancels the run, unless it has left a stack dirty. No event tells of that. */
export async function cancelIfClosed(s: Ports<"issues" | "ledger">, holder: Holder): Promise<boolean> {
  if ((await issueOf(s, holder))?.open !== false) return false;
  return (await s.ledger.commit({ kind: "discarded", holder, isAsked: true })).kind !== "refused";
}

/** The ledger has a run's windows as they were at its last job, and they may have been edited since. */
async function wakeIfWindowMoved(s: RunPorts & Ports<"now">, holder: Holder): Promise<void> {
  const ledger = await s.ledger.current();
  const run = ofKind(ledger.changes[holder], "run");
  const waiting =
    run?.outstanding?.flatMap((refusal) => (refusal.kind === "outside-window" ? refusal.stacks : [])) ?? [];
  if (!run || waiting.length === 0 || s.rules.unreadable) return;
  if ((await s.workspace.fetchTip(run.baseRef)) === undefined) {
    await s.ledger.commit({ kind: "discarded", holder });
    return;
  }
  const change = await resolveRun(s, await resolveDeployed(s, run.baseRef), holder, run.spec);
  const windowsIn = (stacks: AffectedStack[] = []) =>
    waiting.map((name) => stacks.find((each) => each.name === name)?.windows);
  if (isRefused(change) || !isSameData(windowsIn(run.stacks), windowsIn(change.affected)))
    await s.ledger.commit({ kind: "woken", holder });
}

/** `givenUp` is a run that has just ended in vain. It is left to the next sweep, or runs would start each other for ever. */
export async function startSchedules(s: SchedulePorts, givenUp?: RunSpec): Promise<Started> {
  const started: Started = { specs: [], refusals: [] };
  const known = await s.ledger.current();
  const hasWork =
    s.rules.schedules.length > 0 ||
    Object.values(known.states).some(({ parked }) => parked?.scheduled) ||
    openRuns(known).some(([, { spec }]) => spec.scheduled);
  if (!hasWork || !s.rules.enabled || s.rules.unreadable || !deploysFrom(s, known, s.defaultBranch)) return started;

  const deployed = await resolveDeployed(s, s.defaultBranch);
  for (const [holder, { spec }] of openRuns(deployed.ledger))
    if (spec.scheduled && !(await isStillDue(s, deployed, holder)))
      await s.ledger.commit({ kind: "discarded", holder });

  const { specs, refusals } = runsDue(s.rules, await parkingFacts(s, deployed), deployed.branch, {
    now: s.now(),
    isSplit: s.isSplit,
  });
  started.refusals.push(...refusals);
  for (const spec of specs) {
    if (givenUp?.stacks.every((name) => spec.stacks.includes(name))) continue;
    const holder = runHolder(deployed.branch, `${s.job.run}-${(await s.ledger.current()).sequence}`);
    const change = await resolveRun(s, deployed, holder, spec);
    if (isRefused(change)) started.refusals.push(...change.refusals);
    else if ((await recordChange(s, change, "take")).kind !== "refused") {
      await s.ledger.commit({ kind: "woken", holder });
      started.specs.push(spec);
    }
  }
  return started;
}

/** Whether the schedule still asks for what is left of its run. One that has begun to apply a stack is finished. */
export async function isStillDue(
  s: Ports<"ledger" | "now" | "rules">,
  { targets }: Deployed,
  holder: Holder,
): Promise<boolean> {
  const ledger = await s.ledger.current();
  const run = ofKind(ledger.changes[holder], "run");
  const wanted = run?.spec.destroy ? "park" : "restore";
  const isDue = ({ key, name }: StackRecord) =>
    run?.done?.includes(name) === true ||
    targets.some((target) => target.key === key && dueBySchedule(s.rules, ledger, target.stack, s.now()) === wanted);
  return isDirty(ledger, holder) || unsettledOf(ledger, holder, s.now()).every(isDue);
}

/**
 * A restore applies the parked commit with no review, so a stack is parked only once its state is known to match that
 * commit. Where the ledger cannot tell, a drift check does, and its issue says what is amiss. Returns whether all match.
 */
export async function checkBeforeParking(
  s: EnginePorts & IssuePorts & Ports<"results">,
  deployed: Deployed,
  spec: RunSpec,
): Promise<boolean> {
  const { ledger, targets } = deployed;
  const unsure = targets.filter(
    ({ stack, key, code }) =>
      spec.stacks.includes(stack.name) && code !== "applied" && !isParked(ledger, key) && !ledger.locks[key]?.dirty,
  );
  if (unsure.length === 0) return true;
  const checked = await publishCheck(s, deployed, await planForDrift(s, deployed, unsure, false), false);
  const after = await s.ledger.current();
  return checked.every(({ target }) => codeStatusOf(after, target) === "applied");
}
