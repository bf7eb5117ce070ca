import { pullOf, type Holder } from "../../domain/ledger/holder.js";
import { sourcePullsOf } from "../../domain/ledger/merges.js";
import { isSettled, statusesOf } from "../../domain/ledger/stack-status.js";
import { viewOf } from "../../domain/ledger/view.js";
import type { Problem } from "../../domain/problem.js";
import { renderApplyReport, type ApplyResult } from "../../domain/render/apply-report.js";
import { JOB_SUMMARY_BYTES, renderComment } from "../../domain/render/comment.js";
import { explain } from "../../domain/render/refusals.js";
import { explainVerdict } from "../../domain/render/verdict.js";
import { verdictOf } from "../../domain/rules/gate.js";
import type { Done } from "../../domain/rules/outcome.js";
import type { Refusal } from "../../domain/rules/refusal.js";
import { names, sentence } from "../../domain/text/prose.js";
import type { Services } from "../ports.js";
import { pageOf } from "../sync/publish.js";
import { reconcile } from "../sync/reconcile.js";
import { issueOf } from "../sync/threads.js";
import type { Progress } from "./apply.js";
import { ownStacks, type ResolvedChange } from "./resolved.js";

/** Its history is for ever, so it gets planlock's own first line and none of what a program printed below that. */
export const forTheLedger = ({ secrets }: Services, cause: string): string =>
  secrets.scrubber.scrub(cause.split("\n", 1).join()).slice(0, 3000);

/** As the ledger keeps them. A remedy that is written for a pull request would mislead on an issue. */
export const causesOf = (s: Services, reasons: Refusal[]): Problem[] =>
  reasons.slice(0, 20).map((reason) => ({
    cause: forTheLedger(s, explain(reason).cause),
    remedy: reason.kind === "problem" ? reason.problem.remedy : "",
  }));

/** Whether this is one of several jobs, and has done all that it can. */
async function isLeftToOthers(s: Services, change: ResolvedChange): Promise<boolean> {
  if (!s.share || change.survey.problem) return false;
  const own = ownStacks(s, change);
  return statusesOf(await s.books.current(), change.holder, s.now()).every(
    ({ entry, status }) => !own.includes(entry.name) || isSettled(status) || "on" in status,
  );
}

/** Closes a holder's change if all of it is applied. Otherwise an issue says what is outstanding. */
export async function reportOutstanding(
  s: Services,
  change: ResolvedChange,
  { results, reasons }: Progress,
): Promise<void> {
  const { holder, survey } = change;
  const ledger = await s.books.current();
  // What belongs to another job is not outstanding yet.
  const outstanding = (await isLeftToOthers(s, change)) ? undefined : causesOf(s, reasons);
  const environment = s.share && "environment" in s.share ? s.share.environment : undefined;
  await s.books.commit({ kind: "delivered", holder, outstanding, environment });
  await reconcile(s, holder);

  const report = renderApplyReport(results, [], s.runUrl(s.job.run));
  if (!report) return;
  const issue = results.some(({ failure }) => failure) ? await issueOf(s, holder) : undefined;
  const threads = issue ? [issue.number] : sourcePullsOf(ledger, holder).flatMap(([source]) => pullOf(source) ?? []);
  for (const thread of threads) await s.comments.reply(thread, `${s.job.run}-${s.job.attempt}-${survey.head}`, report);
}

/** The result of a run that worked for a holder that is no pull request. */
export async function sumUp(
  s: Services,
  holder: Holder,
  results: ApplyResult[],
  change?: ResolvedChange,
): Promise<Done> {
  const view = viewOf(await s.books.current(), holder, s.now());
  const applied = [...new Set(results.flatMap(({ stack, failure }) => (failure ? [] : stack)))];
  // A job that failed for a later environment's sake would keep that one's job from starting.
  if (view?.state !== "open" || !view.outstanding || (change && (await isLeftToOthers(s, change)))) {
    return applied.length > 0
      ? { result: "applied", summary: `Applied: ${names(applied)}.` }
      : { result: "no-changes", summary: "Nothing is left for this job to apply." };
  }
  const summary = [...view.outstanding, explainVerdict(verdictOf(view), view)]
    .map((problem) => sentence(problem).trim())
    .join(" ");
  const page = renderComment(await pageOf(s, view), JOB_SUMMARY_BYTES);
  if (s.cancel.aborted) return { result: "interrupted", summary, page };
  if (results.some(({ failure }) => failure)) return { result: "apply-failed", summary, page };
  return { result: view.wait ? "waiting" : "outstanding", summary, page };
}
