import type { TicketUpdate } from "../../../domain/ledger/events.js";
import { pullOf } from "../../../domain/ledger/holder.js";
import { sourcePullsOf } from "../../../domain/ledger/merges.js";
import { isSettled } from "../../../domain/ledger/stack-status.js";
import { viewOf, type StackView } from "../../../domain/ledger/view.js";
import { differences } from "../../../domain/plan/fingerprint.js";
import type { Problem } from "../../../domain/problem.js";
import { describeDifference } from "../../../domain/render/differences.js";
import { explain } from "../../../domain/render/refusals.js";
import { explainStatus } from "../../../domain/render/stack-status.js";
import { WAKER } from "../../../domain/rules/request.js";
import { joined, names, quote } from "../../../domain/text/prose.js";
import { UserError } from "../../../domain/user-error.js";
import { reviewedPlans } from "../../pipeline/merge-review.js";
import { observeAndPlan, replanOf } from "../../pipeline/plan.js";
import { forTheLedger } from "../../pipeline/report.js";
import { resolvePullRequest, type ResolvedChange } from "../../pipeline/resolved.js";
import type { Services } from "../../ports.js";
import { resultAt } from "../../sync/publish.js";
import { obstaclesTo } from "./queue.js";
import { resolveTrain, type Member } from "./resolve.js";

/** A rider, with the tree of the train up to and including it. */
interface Car extends Member {
  joint: string;
  stacks: string[];
  files: string[];
  authors: string[];
}

export async function updateTickets(
  s: Services,
  riders: Member[],
  state: TicketUpdate["state"],
  problems: Problem[] = [],
): Promise<void> {
  const kept = problems.slice(0, 10).map(({ cause, remedy }) => ({ cause: forTheLedger(s, cause), remedy }));
  await s.books.commit({
    kind: "seated",
    changes: riders.map(({ holder, head }) => ({ holder, head, state, problems: kept })),
  });
}

/** Makes up a train of those riders whose joint plan is exactly the union of their reviewed ones, and tells the rest. */
export async function makeUp(s: Services, branch: string, riders: Member[]): Promise<ResolvedChange | undefined> {
  const base = await s.workspace.fetchTip(branch);
  if (base === undefined) return undefined;
  const boarded: Omit<Car, "joint">[] = [];
  for (const member of riders) boarded.push(...(await board(s, member)));

  let cars = await couple(s, base, boarded);
  const isCancelled = () => s.cancel.aborted;
  while (cars.length > 0 && !isCancelled()) {
    const { change, misfits } = await tryOut(s, branch, base, cars);
    if (misfits.length === 0) return change;

    // The shortest train that does not fit ends in the later of two that interact.
    let [fits, fails, problems] = [0, cars.length, misfits];
    while (fails - fits > 1) {
      const middle = Math.floor((fits + fails) / 2);
      const found = (await tryOut(s, branch, base, cars.slice(0, middle))).misfits;
      if (found.length === 0) fits = middle;
      else [fails, problems] = [middle, found];
    }
    const [ahead, [misfit, ...behind]] = [cars.slice(0, fits), cars.slice(fits)];
    if (!misfit || isCancelled()) break;
    const rivals = ahead.filter(({ stacks }) => stacks.some((name) => misfit.stacks.includes(name)));
    const cause =
      ahead.length > 0
        ? `Its changes interact with those of ${joined((rivals.length > 0 ? rivals : ahead).map(({ holder }) => holder))}, ahead of it.`
        : `Its plan on the tip of ${quote(branch)} is not the reviewed one.`;
    await updateTickets(s, [misfit], "held", [{ cause, remedy: "" }, ...problems]);
    cars = await couple(s, base, [...ahead, ...behind]);
  }
  return undefined;
}

async function board(s: Services, member: Member): Promise<Omit<Car, "joint">[]> {
  const change = await resolvePullRequest(s, { kind: "change", actor: WAKER, pull: pullOf(member.holder) ?? 0 });
  const moved = "refusals" in change || change.pull.head !== member.head;
  const obstacles = moved ? [{ kind: "moved" as const }] : await obstaclesTo(s, change);
  if (moved || obstacles.length > 0) {
    await updateTickets(s, [member], "off", obstacles.map(explain));
    return [];
  }
  const stacks = [...change.stacks.keys()];
  return [
    { ...member, stacks, files: stacks.flatMap(change.changedIn), authors: [change.pull.author, change.diff.by] },
  ];
}

async function couple(s: Services, base: string, riders: Omit<Car, "joint">[]): Promise<Car[]> {
  const cars: Car[] = [];
  for (const member of riders) {
    const merge = await s.workspace.merge(cars.at(-1)?.joint ?? base, member.head);
    if (merge.kind === "merged") {
      cars.push({ ...member, joint: merge.commit });
      continue;
    }
    const rivals = cars.filter(({ files }) => files.some((file) => merge.paths.includes(file)));
    const whom = joined((rivals.length > 0 ? rivals : cars).map(({ holder }) => holder));
    await updateTickets(s, [member], "held", [
      { cause: `It conflicts with ${whom}, ahead of it, in ${names(merge.paths)}.`, remedy: "" },
    ]);
  }
  return cars;
}

async function tryOut(
  s: Services,
  baseRef: string,
  base: string,
  cars: Car[],
): Promise<{ change: ResolvedChange; misfits: Problem[] }> {
  const head = cars.at(-1)?.joint ?? base;
  // Lock records and deployments name this commit, and a later run may have to roll back from it.
  const failure = await s.authoring.publish(head, `refs/planlock/train/${baseRef}`);
  if (failure)
    throw new UserError(
      `The train's commit could not be pushed: ${failure}`,
      failure.includes("without `workflows`")
        ? "A job's token may not push changes to `.github/workflows`. Take that pull request out of the queue."
        : "Let the job write refs under `refs/planlock/`.",
    );

  const riders = cars.map(({ holder, head }) => ({ holder, head }));
  const change = await resolveTrain(s, {
    base,
    baseRef,
    head,
    riders,
    authors: [...new Set(cars.flatMap(({ authors }) => authors))],
  });
  const { kind, ledger } = await observeAndPlan(s, change, "take", replanOf(s, { flags: "kept" }));
  // The ledger would still show an earlier train, whose plans say nothing of this one.
  if (kind === "refused") throw new UserError("Another run has taken over the train.", "Leave it to that run.");
  const view = viewOf(ledger, change.holder, s.now());
  if (change.survey.problem) return { change, misfits: [change.survey.problem] };

  const misfits: Problem[] = [];
  for (const stack of view?.wait ? [] : (view?.stacks ?? [])) misfits.push(...(await misfitsOf(s, change, stack)));
  return { change, misfits };
}

async function misfitsOf(s: Services, { holder }: ResolvedChange, { entry, status }: StackView): Promise<Problem[]> {
  const { report, failure } = (entry.plan && (await resultAt(s, entry.plan.report))) ?? {};
  const within = (cause: string) => ({ cause: `${quote(entry.name)}: ${cause}`, remedy: "" });
  // A preview may fail for want of outputs. Its real plan is compared before it is applied.
  if (status.kind === "abandoned" || (status.kind === "upstream" && failure)) return [];
  if (failure) return [within(`${failure.cause} The log has its output.`)];
  const sound = isSettled(status) || status.kind === "ready" || "on" in status;
  if (!sound || !report?.fingerprint) return [{ cause: explainStatus(status, [entry.name]).cause, remedy: "" }];

  const reviewed = await reviewedPlans(s, sourcePullsOf(await s.books.current(), holder), entry);
  return differences(
    report.fingerprint,
    reviewed.map(({ fingerprint }) => fingerprint),
  )
    .map(describeDifference)
    .map(within);
}
