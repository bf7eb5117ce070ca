import { digestOf } from "../../../domain/digest.js";
import { inputsByKey } from "../../../domain/ledger/affected-stacks.js";
import { holderFor, pullOf, type Holder } from "../../../domain/ledger/holder.js";
import { waiterOf } from "../../../domain/ledger/locks.js";
import { sameJob } from "../../../domain/ledger/merges.js";
import { unsettledOf } from "../../../domain/ledger/needs.js";
import { lineFor } from "../../../domain/ledger/trains.js";
import { renderApplyReport, type ApplyResult } from "../../../domain/render/apply-report.js";
import { explain } from "../../../domain/render/refusals.js";
import { CREATE_KEY } from "../../../domain/render/stack-status.js";
import { refusedFor, type Outcome } from "../../../domain/rules/outcome.js";
import { joined, quote } from "../../../domain/text/prose.js";
import { applyCleared, type Progress } from "../../pipeline/apply.js";
import { mergeReviewer } from "../../pipeline/merge-review.js";
import { sumUp } from "../../pipeline/report.js";
import { observe, type ResolvedChange } from "../../pipeline/resolved.js";
import type { Services } from "../../ports.js";
import { layoutAt } from "../../stacks/discover.js";
import { reconcile } from "../../sync/reconcile.js";
import { endDeadClaims } from "../../sync/repair.js";
import { threadFor } from "../../sync/threads.js";
import { withLease } from "../branch/lease.js";
import { dirtyOf, rollBackUnasked } from "../rollback/rollback.js";
import { makeUp, updateTickets } from "./build-train.js";
import { arrive } from "./merge-members.js";
import { resolveTrain, type Member } from "./resolve.js";

interface Journey {
  branch: string;
  holder: Holder;
  merged: Holder[];
  results: ApplyResult[];
}

/** Runs one train after another, until nobody is in line or one has to stop. */
export async function runTrains(s: Services, branch: string): Promise<Outcome> {
  if (!s.keys)
    return refusedFor({ cause: "This job has no encryption key, so it cannot run the train.", remedy: CREATE_KEY });
  const journey: Journey = { branch, holder: holderFor("train", branch), merged: [], results: [] };

  return withLease(s, branch, s.defaultCommit, async () => {
    await resume(s, journey);
    await serveLine(s, journey);
    const { length: inLine } = lineFor(await s.books.current(), branch);
    if (inLine > 0 && (await isWaiting(s, journey)))
      return { result: "waiting", summary: "The train waits for a lock." };
    await s.books.commit({ kind: "discarded", holder: journey.holder });
    return outcomeOf(s, journey);
  });
}

async function serveLine(s: Services, journey: Journey): Promise<void> {
  const tried = new Set<string>();
  for (;;) {
    const line = lineFor(await s.books.read(), journey.branch).slice(0, s.rules.train.max_size);
    // A ride that leaves the line as it found it would do so again, as when the branch has been deleted.
    const seats = digestOf(line.map(([holder, { head, seat }]) => [holder, head, seat]));
    if (line.length === 0 || tried.has(seats) || !(await mayLeave(s, journey))) return;
    tried.add(seats);
    await ride(
      s,
      journey,
      line.map(([holder, { head }]) => ({ holder, head })),
    );
    if (await isWaiting(s, journey)) return;
  }
}

async function outcomeOf(s: Services, { holder, merged, results }: Journey): Promise<Outcome> {
  const outcome = await sumUp(s, holder, results);
  if (outcome.page) return outcome;
  if (merged.length > 0) return { result: "applied", summary: `The train applied and merged ${joined(merged)}.` };
  if (results.length > 0) return { result: "rolled-back", summary: "The apply failed, and was rolled back." };
  return (await s.books.current()).freeze
    ? { result: "waiting", summary: "The train waits for the freeze to end." }
    : { result: "done", summary: "No pull request could ride." };
}

async function mayLeave(s: Services, { branch, holder }: Journey): Promise<boolean> {
  const { freeze, branches } = await s.books.current();
  const hasTurn = sameJob(branches[branch]?.worker?.job, s.job);
  return hasTurn && !s.cancel.aborted && !freeze && (await dirtyOf(s, holder)).length === 0;
}

const isWaiting = async (s: Services, { holder }: Journey): Promise<boolean> =>
  waiterOf(await s.books.current(), holder) !== undefined;

/** Takes up a train that a dead run left, or that stopped and may have been put right since. */
async function resume(s: Services, journey: Journey): Promise<void> {
  const { holder } = journey;
  await endDeadClaims(s, (_, owner) => owner === holder);
  const known = (await s.books.current()).pulls[holder];
  if (known?.state !== "open" || !known.riders) return;

  if ((await dirtyOf(s, holder)).length === 0) {
    // Its riders would only stop the next train in the same way.
    if (known.outstanding)
      await updateTickets(s, known.riders, "off", [{ cause: "Its train stopped, and has been undone.", remedy: "" }]);
    // A train that waits for a lock keeps its place.
    return (await isWaiting(s, journey)) ? undefined : discard(s, holder);
  }
  const change = await resolveTrain(s, { ...known, riders: known.riders });
  await observe(s, change, "keep");
  // After an apply that went wrong, only a person may ask for more.
  const wentWrong = known.stacks.some(({ plan }) => plan?.used && plan.used !== "applied");
  const progress = wentWrong ? { results: [], reasons: [] } : await applyTrain(s, change);
  journey.results.push(...progress.results);
  journey.merged.push(...(await arrive(s, change, progress)));
}

async function applyTrain(s: Services, change: ResolvedChange): Promise<Progress> {
  const progress = await applyCleared(
    s,
    { change, isCurrent: () => isStillValid(s, change), reviewer: (pull) => mergeReviewer(s, change, pull) },
    true,
  );
  // A failing check stops no train, and may be any rider's.
  const failing = progress.results.filter(({ failure, failedChecks }) => !failure && failedChecks?.length);
  const report = renderApplyReport(failing, [], s.runUrl(s.job.run));
  for (const { holder } of change.facts.riders ?? [])
    if (report) await s.comments.reply(pullOf(holder) ?? 0, `checks-${change.survey.head}`, report);
  return progress;
}

/** Where the apply fails and can be undone, each half rides again, down to the pull request that is to blame. */
async function ride(s: Services, journey: Journey, asked: Member[], retries = 2): Promise<void> {
  const { branch, holder } = journey;
  const line = new Map(lineFor(await s.books.current(), branch));
  const seated = asked.filter((member) => line.get(member.holder)?.head === member.head);
  const change = (await mayLeave(s, journey)) && (await makeUp(s, branch, seated));
  if (!change) return (await mayLeave(s, journey)) ? discard(s, holder) : undefined;
  if (await isWaiting(s, journey)) return;

  const { riders = [] } = change.facts;
  const progress = await applyTrain(s, change);
  journey.results.push(...progress.results);

  // The backend's own lock is no rider's fault. The train stops, and its issue says how to free it.
  const failed = progress.results.some(
    ({ outcome, failure }) => outcome === "failed" && !failure?.remedy.includes("unlock-state"),
  );
  const undone = failed ? await rollBackUnasked(s, holder, await dirtyOf(s, holder)) : undefined;
  if ((await dirtyOf(s, holder)).length > 0 || unsettledOf(await s.books.current(), holder, s.now()).length === 0) {
    journey.merged.push(...(await arrive(s, change, progress)));
    const thread = undone && (await threadFor(s, holder));
    if (undone && thread) await s.comments.reply(thread, `rollback-${change.survey.head}`, undone);
    return;
  }

  await discard(s, holder);
  // It says what no rollback undoes, which may be any rider's.
  for (const member of riders)
    if (undone) await s.comments.reply(pullOf(member.holder) ?? 0, `rollback-${change.survey.head}`, undone);
  if (!(await mayLeave(s, journey))) return;
  if (!failed && retries > 0 && progress.reasons.some(({ kind }) => kind === "moved"))
    return ride(s, journey, riders, retries - 1);
  if (riders[0] && riders.length === 1) return blame(s, riders[0], progress);
  const half = Math.ceil(riders.length / 2);
  await ride(s, journey, riders.slice(0, half));
  if (!(await isWaiting(s, journey))) await ride(s, journey, riders.slice(half));
}

async function discard(s: Services, holder: Holder): Promise<void> {
  await s.books.commit({ kind: "discarded", holder });
  await reconcile(s, holder);
}

async function blame(s: Services, member: Member, { results, reasons }: Progress): Promise<void> {
  const failed = results.flatMap(({ stack, failure }) =>
    failure ? { cause: `Its apply of ${quote(stack)} failed, and was rolled back.`, remedy: "" } : [],
  );
  const report = failed.length > 0 && renderApplyReport(results, [], s.runUrl(s.job.run));
  if (report) await s.comments.reply(pullOf(member.holder) ?? 0, `failed-${s.job.run}-${s.job.attempt}`, report);
  await updateTickets(s, [member], "off", [...failed, ...reasons.map(explain)]);
}

/** Whether every rider still wants to ride, and the base still has what the plans were made on. */
async function isStillValid(s: Services, { survey, facts }: ResolvedChange): Promise<boolean> {
  const { pulls } = await s.books.read();
  for (const { holder, head } of facts.riders ?? []) {
    const pull = await s.pulls.get(pullOf(holder) ?? 0);
    if (
      !pulls[holder]?.seat ||
      pull.state !== "open" ||
      pull.draft ||
      pull.head !== head ||
      pull.baseRef !== survey.baseRef
    )
      return false;
  }
  const tip = await s.workspace.fetchTip(survey.baseRef);
  if (tip === undefined || tip === survey.base) return tip !== undefined;
  const inputs = inputsByKey([await layoutAt(s, tip, { ...survey, ...facts })]);
  return (survey.stacks ?? []).every(({ key, baseInputs }) => inputs(key).join() === baseInputs.join());
}
