import { ofKind } from "../../../domain/ledger/change.js";
import { viewOf, type ChangeView } from "../../../domain/ledger/view.js";
import { JOB_SUMMARY_BYTES, renderComment } from "../../../domain/render/comment.js";
import { explainLeftUp } from "../../../domain/render/runs.js";
import { explainVerdict } from "../../../domain/render/verdict.js";
import { verdictOf } from "../../../domain/rules/gate.js";
import type { Done } from "../../../domain/rules/outcome.js";
import { failureOf, planResultOf } from "../../../domain/rules/result.js";
import { sentence } from "../../../domain/text/prose.js";
import { names } from "../../../domain/text/quoting.js";
import type { Applied } from "../../pipeline/apply-layers.js";
import { reportOutstanding } from "../../pipeline/report.js";
import type { Ports, SyncPorts } from "../../ports.js";
import { reconcile } from "../../sync/reconcile.js";
import { pageOf } from "../../sync/reports.js";
import type { ResolvedRun } from "./resolve.js";

/** Brings the run's issue up to date, which closes it once all is applied. */
export async function reportRun(
  s: SyncPorts & Ports<"cancel" | "jobScope">,
  change: ResolvedRun,
  applied: Applied,
): Promise<Done> {
  const { holder, details } = change;
  const { results } = applied;
  const before = viewOf(await s.ledger.current(), holder, s.now());
  // A schedule's run gets no issue for what passes by itself: its turn, or a push that the next job will plan.
  const isPassing = before?.wait !== undefined || (details.spec.scheduled && hasOnlyMoved(before, applied));
  if (isPassing && details.spec.scheduled) await reconcile(s, holder);
  else await reportOutstanding(s, change, applied);

  const view = viewOf(await s.ledger.current(), holder, s.now());
  const { leftUp } = details.spec;
  const done = names(details.spec.stacks);
  if (view?.state !== "open") {
    if (details.spec.destroy && (before?.stacks.length ?? 1) > 0)
      return {
        result: "applied",
        summary: [`Parked: ${done}.`, leftUp && explainLeftUp(leftUp)].filter(Boolean).join(" "),
      };
    return results.length > 0
      ? { result: "applied", summary: `Applied: ${done}.` }
      : { result: "no-changes", summary: `No changes in ${done}.` };
  }
  const verdict = verdictOf(view);
  const isDue = details.spec.scheduled && ofKind(view, "run")?.outstanding && planResultOf(view) === "planned";
  return {
    result:
      failureOf(results, s.cancel.aborted) ??
      (isDue ? "outstanding" : results.length > 0 ? "partly-applied" : planResultOf(view)),
    summary: sentence(explainVerdict(verdict, view)),
    page: renderComment(await pageOf(s, view), JOB_SUMMARY_BYTES),
  };
}

const hasOnlyMoved = (view: ChangeView | undefined, { results, refusals }: Applied): boolean =>
  results.every(({ failure }) => !failure) &&
  refusals.every(({ kind }) => kind === "moved") &&
  (view?.stacks.some(({ status }) => ["ready", "stale", "planning"].includes(status.kind)) ?? false);
