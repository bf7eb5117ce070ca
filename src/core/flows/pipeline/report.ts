// The report stage of a merge or a train, which has an issue while anything is outstanding.
import { sourcePullsOf } from "../../domain/ledger/branches.js";
import { hasIssue, obstacleOf } from "../../domain/ledger/change.js";
import { numberOf, type Holder } from "../../domain/ledger/holder.js";
import type { Refusal } from "../../domain/ledger/refusal.js";
import { isSettled, statusesOf, waitsForOthers } from "../../domain/ledger/stack-status.js";
import { viewOf } from "../../domain/ledger/view.js";
import { renderApplyReport, type ApplyResult } from "../../domain/render/apply-report.js";
import { JOB_SUMMARY_BYTES, renderComment } from "../../domain/render/comment.js";
import { explainStored } from "../../domain/render/refusals.js";
import { explainVerdict } from "../../domain/render/verdict.js";
import { verdictOf } from "../../domain/rules/gate.js";
import { environmentOfScope } from "../../domain/rules/job-scope.js";
import type { Done } from "../../domain/rules/outcome.js";
import { placeOf } from "../../domain/rules/place.js";
import { forTheLedger } from "../../domain/rules/refusal.js";
import { failureOf } from "../../domain/rules/result.js";
import { sentence } from "../../domain/text/prose.js";
import { names } from "../../domain/text/quoting.js";
import type { Ports, SyncPorts } from "../ports.js";
import { reconcile } from "../sync/reconcile.js";
import { pageOf } from "../sync/reports.js";
import { issueOf } from "../sync/threads.js";
import type { Applied } from "./apply-layers.js";
import { ownStacks, type ResolvedChange } from "./resolved.js";

export const storable = ({ scrubber }: Ports<"scrubber">, refusals: Refusal[]): Refusal[] =>
  forTheLedger(refusals, (text) => scrubber.scrub(text));

/** Whether this is one of several jobs, and has done all that it can. */
async function isLeftToOthers(s: Ports<"jobScope" | "ledger" | "now">, change: ResolvedChange): Promise<boolean> {
  if (!s.jobScope || change.problem) return false;
  const own = ownStacks(s, change);
  // No job is started for a stack whose code is lost.
  const left = statusesOf(await s.ledger.current(), change.holder, s.now()).filter(
    ({ record, status }) => !isSettled(status) && change.stacks.has(record.name),
  );
  // With every stack settled, no other job will come to report what is still amiss, such as a member that is unmerged.
  return left.length > 0 && left.every(({ record, status }) => !own.includes(record.name) || waitsForOthers(status));
}

/** Closes a change if all of it is applied. Otherwise an issue says what is outstanding. */
export async function reportOutstanding(
  s: SyncPorts & Ports<"jobScope">,
  change: ResolvedChange,
  { results, refusals }: Applied,
): Promise<void> {
  const { holder, head } = change;
  const sources = sourcePullsOf(await s.ledger.current(), holder);
  // Another job's stacks are not outstanding yet.
  const outstanding = (await isLeftToOthers(s, change)) ? undefined : storable(s, refusals);
  await s.ledger.commit({ kind: "concluded", holder, outstanding, environment: environmentOfScope(s.jobScope) });
  await reconcile(s, holder);

  const report = renderApplyReport(results, [], s.links.log, placeOf(holder));
  if (!report) return;
  const issue = results.some(({ failure }) => failure) ? await issueOf(s, holder) : undefined;
  for (const thread of issue ? [issue.number] : sources.map(([source]) => numberOf(source)))
    await s.comments.reply(thread, `${s.job.run}-${s.job.attempt}-${head}`, report);
}

/** The result of a run that left a change outstanding. Undefined if nothing is. */
export async function resultIfOutstanding(
  s: Ports<"artifacts" | "cancel" | "ledger" | "links" | "notes" | "now" | "scrubber">,
  holder: Holder,
  results: ApplyResult[],
): Promise<Done | undefined> {
  const view = viewOf(await s.ledger.current(), holder, s.now());
  if (view?.state !== "open" || !hasIssue(view) || !view.outstanding) return undefined;
  const waitsForWindow = view.outstanding.length > 0 && view.outstanding.every(({ kind }) => kind === "outside-window");
  const reasons = (obstacleOf(view) ? [] : view.outstanding).map((reason) => explainStored(placeOf(holder), reason));
  const verdict = sentence(explainVerdict(verdictOf(view), view));
  return {
    result: failureOf(results, s.cancel.aborted) ?? (view.wait || waitsForWindow ? "waiting" : "outstanding"),
    summary: [...reasons.filter(({ cause }) => !verdict.includes(cause)).map(sentence), verdict].join(" "),
    page: renderComment(await pageOf(s, view), JOB_SUMMARY_BYTES),
  };
}

export const NOTHING_LEFT: Done = { result: "no-changes", summary: "Nothing is left for this job to apply." };

/** The result of a run that applied a merge, or worked on the issue of a merge or a train. */
export async function resultOfMerges(
  s: Ports<"artifacts" | "cancel" | "jobScope" | "ledger" | "links" | "notes" | "now" | "scrubber">,
  change: ResolvedChange,
  results: ApplyResult[],
): Promise<Done> {
  // A job that failed for a later environment's sake would keep that environment's job from starting.
  const outstanding = (await isLeftToOthers(s, change))
    ? undefined
    : await resultIfOutstanding(s, change.holder, results);
  const applied = [...new Set(results.flatMap(({ stack, failure }) => (failure ? [] : stack)))];
  return (
    outstanding ?? (applied.length > 0 ? { result: "applied", summary: `Applied: ${names(applied)}.` } : NOTHING_LEFT)
  );
}
