import { digestOf } from "../../../domain/digest.js";
import { ofKind, type Member } from "../../../domain/ledger/change.js";
import { holderFor, numberOf, type Holder } from "../../../domain/ledger/holder.js";
import { dirtyLocksOf, isDirty, waiterOf } from "../../../domain/ledger/locks.js";
import { unsettledOf } from "../../../domain/ledger/needs.js";
import { isPause } from "../../../domain/ledger/pauses.js";
import { lineFor } from "../../../domain/ledger/trains.js";
import { viewOf } from "../../../domain/ledger/view.js";
import { renderApplyReport, type ApplyResult } from "../../../domain/render/apply-report.js";
import { CREATE_KEY } from "../../../domain/render/stack-status.js";
import { isRefused, refusedFor, type Outcome } from "../../../domain/rules/outcome.js";
import { afterUndo, isMembersFault, mayStartTrain, unpausedLine } from "../../../domain/rules/train.js";
import { joined } from "../../../domain/text/quoting.js";
import type { Applied, ApplyOptions } from "../../pipeline/apply-layers.js";
import { runPipeline } from "../../pipeline/pipeline.js";
import { recordChange } from "../../pipeline/plan.js";
import { resultIfOutstanding } from "../../pipeline/report.js";
import type { LayoutPorts, PipelinePorts, Ports, SyncPorts } from "../../ports.js";
import { hasNewRules } from "../../stacks/earlier-rules.js";
import { followBase } from "../../sync/follow-base.js";
import { reconcile } from "../../sync/reconcile.js";
import { endDeadClaims } from "../../sync/repair.js";
import { threadFor } from "../../sync/threads.js";
import { withLease } from "../branch/lease.js";
import { rollBackUnasked } from "../rollback/rollback.js";
import { buildTrain, updateMembers } from "./build-train.js";
import { mergeMembers } from "./merge-members.js";
import { isTrainCurrent, resolveTrain, type ResolvedTrain } from "./resolve.js";

/** The progress of the trains that one job runs. */
interface TrainRun {
  branch: string;
  holder: Holder;
  merged: Holder[];
  results: ApplyResult[];
}

/** Runs one train after another, until nobody is in line or a train has to stop. */
export async function runTrains(s: PipelinePorts & Ports<"authoring">, branch: string): Promise<Outcome> {
  if (!s.keys)
    return refusedFor({ cause: "This job has no encryption key, so it cannot run the train.", remedy: CREATE_KEY });
  const run: TrainRun = { branch, holder: holderFor("train", branch), merged: [], results: [] };

  return withLease(s, branch, s.defaultCommit, async () => {
    await resume(s, run);
    // Under another mode, only the train that had begun is finished. Its members then follow that mode.
    if (s.rules.mode === "train") await serveLine(s, run);
    else await followBase(s, branch);
    const inLine = lineFor(await s.ledger.current(), branch);
    if (inLine.length > 0 && (await isWaiting(s, run)))
      return { result: "waiting", summary: "The train waits for a lock." };
    await s.ledger.commit({ kind: "discarded", holder: run.holder });
    if (inLine.length > 0 && (await hasNewRules(s)))
      await s.ledger.commit({ kind: "lease-ended", branch, again: true });
    return outcomeOf(s, run);
  });
}

async function serveLine(s: PipelinePorts & Ports<"authoring">, run: TrainRun): Promise<void> {
  const tried = new Set<string>();
  for (;;) {
    const line = unpausedLine(await s.ledger.read(), run.branch, s.now()).slice(0, s.rules.train.max_size);
    // A train that leaves the line as it found it would do so again, as when the branch has been deleted.
    const digest = digestOf(line.map(([holder, { head, trainEntry }]) => [holder, head, trainEntry]));
    if (line.length === 0 || tried.has(digest) || !(await mayStart(s, run))) return;
    tried.add(digest);
    await runTrain(
      s,
      run,
      line.map(([holder, { head }]) => ({ holder, head })),
    );
    if (await isWaiting(s, run)) return;
  }
}

async function outcomeOf(
  s: Ports<"artifacts" | "cancel" | "ledger" | "links" | "notes" | "now" | "scrubber">,
  { branch, holder, merged, results }: TrainRun,
): Promise<Outcome> {
  const outstanding = await resultIfOutstanding(s, holder, results);
  if (outstanding) return outstanding;
  if (merged.length > 0) return { result: "applied", summary: `The train applied and merged ${joined(merged)}.` };
  if (results.length > 0) return { result: "rolled-back", summary: "The apply failed, and was rolled back." };
  const ledger = await s.ledger.current();
  const [pause] = lineFor(ledger, branch).flatMap(([member]) => viewOf(ledger, member, s.now())?.pause ?? []);
  return pause
    ? {
        result: "waiting",
        summary: `The train waits for ${pause.kind === "frozen" ? "the freeze to end" : "a window to open"}.`,
      }
    : { result: "done", summary: "No pull request could ride." };
}

/** A job knows only the rules that it began with. Once they have changed, it leaves the line to a new run. */
const mayStart = async (
  s: Ports<"cancel" | "defaultBranch" | "defaultCommit" | "job" | "ledger" | "rules" | "workspace">,
  { branch }: TrainRun,
): Promise<boolean> =>
  !s.cancel.aborted && mayStartTrain(await s.ledger.current(), branch, s.job) && !(await hasNewRules(s));

const isWaiting = async (s: Ports<"ledger">, { holder }: TrainRun): Promise<boolean> =>
  waiterOf(await s.ledger.current(), holder) !== undefined;

/** Resumes a train that a dead run left, or that stopped and may have been put right since. */
async function resume(s: PipelinePorts, run: TrainRun): Promise<void> {
  const { holder } = run;
  await endDeadClaims(s, (_, owner) => owner === holder);
  const ledger = await s.ledger.current();
  const known = ofKind(ledger.changes[holder], "train");
  if (known?.state !== "open") return;

  if (!isDirty(ledger, holder)) {
    // The same members would only stop the next train in the same way.
    if (known.outstanding) await updateMembers(s, known.members, "removed", [{ kind: "train-undone" }]);
    // A train that waits for a lock keeps its place in the queue.
    return (await isWaiting(s, run)) ? undefined : discardTrain(s, holder);
  }

  const train = await resolveTrain(s, known);
  await recordChange(s, train, "keep");
  // After a failed apply, only a person may ask for another. A rebuilt ledger knows no members, nor how it went.
  const wentWrong =
    known.members.length === 0 || known.stacks.some(({ plan }) => plan?.used && plan.used !== "applied");
  await runPipeline(s, {
    change: train,
    apply: wentWrong ? undefined : applyOf(s, train),
    report: async (applied) => {
      await noteResults(s, run, train, applied);
      run.merged.push(...(await mergeMembers(s, train, applied)));
    },
  });
}

const applyOf = (s: LayoutPorts & Ports<"pulls">, train: ResolvedTrain): ApplyOptions => ({
  rule: { kind: "source-pull-requests" },
  stopAtFirstProblem: true,
  isCurrent: () => isTrainCurrent(s, train),
});

/** Where the apply fails and can be undone, each half runs again, down to the pull request that is to blame. */
async function runTrain(
  s: PipelinePorts & Ports<"authoring">,
  run: TrainRun,
  asked: Member[],
  retries = 2,
): Promise<void> {
  const line = new Map(unpausedLine(await s.ledger.current(), run.branch, s.now()));
  const inLine = asked.filter(({ holder, head }) => line.get(holder)?.head === head);
  const train = (await mayStart(s, run)) && (await buildTrain(s, run.branch, inLine));
  if (!train) return (await mayStart(s, run)) ? discardTrain(s, run.holder) : undefined;
  if (await isWaiting(s, run)) return;

  const undone = await runPipeline(s, {
    change: train,
    apply: applyOf(s, train),
    report: (applied) => mergeOrUndo(s, run, train, applied),
  });
  if (!undone || isRefused(undone) || !(await mayStart(s, run))) return;

  // The members are not to blame, and keep their places.
  if (undone.results.length === 0 && undone.refusals.some(isPause)) return;
  const { members } = train.details;
  const next = afterUndo(members, isMembersFault(undone.results), undone.refusals, retries);
  if (next.kind === "retry") return runTrain(s, run, members, retries - 1);
  if (next.kind === "blame") return blame(s, next.member, undone);
  await runTrain(s, run, next.halves[0]);
  if (!(await isWaiting(s, run))) await runTrain(s, run, next.halves[1]);
}

/**
 * Merges the train's members, or gives the train up. Returns `applied` if the train was given up with nothing left
 * dirty, and so may be tried again.
 */
async function mergeOrUndo(
  s: PipelinePorts & Ports<"authoring">,
  run: TrainRun,
  train: ResolvedTrain,
  applied: Applied,
): Promise<Applied | undefined> {
  const { holder, head, details } = train;
  await noteResults(s, run, train, applied);
  const dirty = dirtyLocksOf(await s.ledger.current(), holder);
  const rollback = isMembersFault(applied.results) ? await rollBackUnasked(s, holder, dirty) : undefined;
  const tell = async (thread: number | undefined) =>
    rollback && thread && s.comments.reply(thread, `rollback-${head}`, rollback);

  const ledger = await s.ledger.current();
  if (isDirty(ledger, holder) || unsettledOf(ledger, holder, s.now()).length === 0) {
    run.merged.push(...(await mergeMembers(s, train, applied)));
    if (rollback) await tell(await threadFor(s, holder));
    return undefined;
  }
  await discardTrain(s, holder);
  // The rollback's report lists what it could not undo. That may concern any member, so all are told.
  for (const member of details.members) await tell(numberOf(member.holder));
  return applied;
}

/** A failing `check` block stops no train, and may concern any member. */
async function noteResults(
  s: Ports<"comments" | "links">,
  run: TrainRun,
  { head, details }: ResolvedTrain,
  { results }: Applied,
): Promise<void> {
  run.results.push(...results);
  const failing = results.filter(({ failure, failedChecks }) => !failure && failedChecks?.length);
  const report = renderApplyReport(failing, [], s.links.log);
  if (report)
    for (const { holder } of details.members) await s.comments.reply(numberOf(holder), `checks-${head}`, report);
}

async function discardTrain(s: SyncPorts, holder: Holder): Promise<void> {
  await s.ledger.commit({ kind: "discarded", holder });
  await reconcile(s, holder);
}

async function blame(
  s: Ports<"comments" | "job" | "ledger" | "links" | "scrubber">,
  member: Member,
  { results, refusals }: Applied,
): Promise<void> {
  const failed = results.flatMap(({ stack, failure }) => (failure ? { kind: "member-failed" as const, stack } : []));
  const report = failed.length > 0 && renderApplyReport(results, [], s.links.log, { kind: "line" });
  if (report) await s.comments.reply(numberOf(member.holder), `failed-${s.job.run}-${s.job.attempt}`, report);
  await updateMembers(s, [member], "removed", [...failed, ...refusals]);
}
