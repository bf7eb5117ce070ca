import { isDestination } from "../domain/config/branches.js";
import { holderFor, pullOf } from "../domain/ledger/holder.js";
import { mergesInto } from "../domain/ledger/merges.js";
import { judge } from "../domain/ledger/standing.js";
import type { Pull } from "../domain/ledger/state.js";
import { viewOf } from "../domain/ledger/view.js";
import { renderApplyReport, type ApplyResult } from "../domain/render/apply-report.js";
import { JOB_SUMMARY_BYTES, renderComment } from "../domain/render/comment.js";
import { names, quote, sentence } from "../domain/render/prose.js";
import { explain } from "../domain/render/refusals.js";
import { explainVerdict } from "../domain/render/verdict.js";
import { verdictOf } from "../domain/rules/gate.js";
import type { Done, Outcome } from "../domain/rules/outcome.js";
import { mergeRefusals, type Refusal } from "../domain/rules/refusal.js";
import { applyLayers, type Applying } from "./apply-layers.js";
import { lookAtBranch, nextStride } from "./look-at-branch.js";
import { observeAndPlan, replanOf } from "./make-plans.js";
import { mergeReviewer } from "./merge-review.js";
import { pageOf } from "./publish.js";
import { reconcile } from "./reconcile.js";
import type { Services } from "./services.js";
import { issueOf } from "./threads.js";
import { inTurn } from "./turns.js";

export const appliesMerges = ({ rules, defaultBranch }: Services, branch: string): boolean =>
  rules.mode === "after-merge" && isDestination(rules, branch, defaultBranch);

/** Applies a branch's merges in the order in which they were made. `before` is the commit before the latest push. */
export async function deliver(s: Services, branch: string, before?: string): Promise<Outcome> {
  const tip = await s.workspace.tipOf(branch);
  if (tip === undefined) return { result: "ignored", summary: `There is no branch ${quote(branch)}.` };

  return inTurn(s, branch, before ?? (await s.workspace.parentOf(tip)), async () => {
    const results: ApplyResult[] = [];
    for (;;) {
      const stride = await nextStride(s, branch);
      const look = await lookAtBranch(s, stride);
      await observeAndPlan(s, look, "take", replanOf(s, { flags: "kept" }));
      const outcome = await applyReviewed(s, { look, reviewer: (pull) => mergeReviewer(s, look, pull) }, results);
      if (s.cancel.aborted || (stride.last && !(await hasMoved(s, branch, stride.to)))) return outcome;
    }
  });
}

async function hasMoved({ workspace }: Services, branch: string, at: string): Promise<boolean> {
  const tip = await workspace.fetchTip(branch);
  return tip !== undefined && !(await workspace.contains(at, tip));
}

/** What a wake-up asks for, since it names no branch. */
export async function deliverAll(s: Services): Promise<Outcome> {
  const branches = new Set([s.defaultBranch, ...Object.keys((await s.books.current()).branches)]);
  const outcomes: Outcome[] = [];
  for (const branch of branches) if (appliesMerges(s, branch)) outcomes.push(await deliver(s, branch));
  const telling = outcomes.find((outcome) => !("result" in outcome) || outcome.result !== "no-changes");
  return telling ?? outcomes[0] ?? { result: "ignored", summary: "No branch is applied after its merges." };
}

/** Applies every stack that may be, each whatever becomes of the others, and reports the rest as outstanding. */
export async function applyReviewed(
  s: Services,
  applying: Applying,
  earlier: ApplyResult[] = [],
): Promise<Done & { refusals?: never; reasons: Refusal[] }> {
  const { holder, survey } = applying.look;
  const results: ApplyResult[] = [];
  const [stopped, tried] = [[] as Refusal[], new Set<string>()];
  let due = await sortOut(s, applying, tried);
  while (due.cleared.length > 0 && !s.cancel.aborted) {
    const applied = await applyLayers(s, applying, due.cleared);
    results.push(...applied.results);
    stopped.push(...(applied.stopped?.refusals ?? []));
    for (const name of applied.results.length > 0 ? applied.results.map(({ stack }) => stack) : due.cleared)
      tried.add(name);
    due = await sortOut(s, applying, tried);
  }

  const threads = mergesInto(await s.books.current(), survey.baseRef, "reached").flatMap(
    ([merged]) => pullOf(merged) ?? [],
  );
  const reasons = mergeRefusals([...stopped.filter(({ kind }) => kind !== "nothing-to-apply"), ...due.refusals]);
  const outstanding = reasons
    .slice(0, 20)
    .map(explain)
    .map(({ cause }) => ({ cause: s.scrubber.scrub(cause).slice(0, 3000), remedy: "" }));
  const { ledger } = await s.books.commit({ kind: "delivered", holder, outstanding });
  await reconcile(s, holder);

  const report = renderApplyReport(results, [], s.runUrl(s.job.run));
  const issue = report && results.some(({ failure }) => failure) ? await issueOf(s, holder) : undefined;
  for (const thread of issue ? [issue.number] : threads)
    if (report) await s.comments.reply(thread, `${s.job.run}-${s.job.attempt}-${survey.head}`, report);
  earlier.push(...results);
  return { ...(await sumUp(s, ledger.pulls[holder], earlier)), reasons };
}

async function sortOut(
  s: Services,
  { look, reviewer, breakGlass }: Applying,
  tried: Set<string>,
): Promise<{ cleared: string[]; refusals: Refusal[] }> {
  const ledger = await s.books.current();
  const pull = ledger.pulls[look.holder];
  const due = judge(ledger, look.holder, s.now()).filter(
    ({ entry, standing }) =>
      !tried.has(entry.name) &&
      entry.plan?.outcome === "changes" &&
      ["ready", "stale", "denied"].includes(standing.kind),
  );
  if (!pull || due.length === 0) return { cleared: [], refusals: [] };
  const reviewOf = await reviewer(pull);
  const reviews = due.map(({ entry, standing }) => ({
    name: entry.name,
    denied: standing.kind === "denied" && !breakGlass,
    ...reviewOf(entry),
  }));
  const cleared = reviews.filter(({ refusals, denied }) => refusals.length === 0 && !denied).map(({ name }) => name);
  return { cleared, refusals: reviews.flatMap(({ refusals }) => refusals) };
}

async function sumUp(s: Services, pull: Pull | undefined, results: ApplyResult[]): Promise<Done> {
  const view =
    pull?.state === "open" ? viewOf(await s.books.current(), holderFor("branch", pull.baseRef), s.now()) : undefined;
  if (!view) {
    const applied = [...new Set(results.map(({ stack }) => stack))];
    return applied.length > 0
      ? { result: "applied", summary: `Applied: ${names(applied)}.` }
      : { result: "no-changes", summary: "Nothing is left to apply." };
  }
  const summary = [...(view.outstanding ?? []), explainVerdict(verdictOf(view), view)]
    .map((problem) => sentence(problem).trim())
    .join(" ");
  const page = renderComment(await pageOf(s, view), JOB_SUMMARY_BYTES);
  if (s.cancel.aborted) return { result: "interrupted", summary, page };
  if (results.some(({ failure }) => failure)) return { result: "apply-failed", summary, page };
  return { result: view.wait ? "waiting" : "outstanding", summary, page };
}
