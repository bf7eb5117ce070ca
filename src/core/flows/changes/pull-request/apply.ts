import type { Pull, StackRecord } from "../../../domain/ledger/change.js";
import { isSettled } from "../../../domain/ledger/stack-status.js";
import { differences } from "../../../domain/plan/fingerprint.js";
import { renderApplyReport } from "../../../domain/render/apply-report.js";
import { describeDifference } from "../../../domain/render/differences.js";
import { explain, renderProblems } from "../../../domain/render/refusals.js";
import { wasShownBy } from "../../../domain/rules/approvals.js";
import type { Command } from "../../../domain/rules/commands.js";
import { refused, type Outcome } from "../../../domain/rules/outcome.js";
import type { Refusal } from "../../../domain/rules/refusal.js";
import { names, sentence } from "../../../domain/text/prose.js";
import { deniedTo } from "../../access/permissions.js";
import { applyLayers, unreviewed, type Applied, type Applying } from "../../pipeline/apply-layers.js";
import {
  choose,
  observe,
  ownStacks,
  resolvePullRequest,
  type PullWork,
  type ResolvedPullRequest,
} from "../../pipeline/resolved.js";
import { pullReviewer, type Reviewer } from "../../pipeline/review.js";
import type { Services } from "../../ports.js";
import { answer } from "../../sync/answer.js";
import { followBase } from "../../sync/follow-base.js";
import { fingerprintAt } from "../../sync/publish.js";
import { conclude } from "../../sync/reconcile.js";
import { rollBackFailed } from "../rollback/rollback.js";
import { automerge } from "./automerge.js";

export async function applyPull(s: Services, request: PullWork, command: Command): Promise<Outcome> {
  const order = await whatToApply(s, request, command);
  if (!("change" in order)) return order;
  // A token that cannot report an apply should find that out before it starts one.
  await conclude(s, order.change.holder);
  return report(s, order.change, order.chosen, await applyLayers(s, order, order.chosen));
}

export async function whatToApply(
  s: Services,
  request: PullWork,
  { selector, breakGlass, reason }: Command,
): Promise<(Applying & { change: ResolvedPullRequest; chosen: string[] }) | Outcome> {
  const change = await resolvePullRequest(s, request);
  if ("refusals" in change) return change;
  const [asked, own] = [await choose(s, change, selector), ownStacks(s, change)];
  const chosen = asked.filter((name) => own.includes(name));
  if (asked.length > 0 && chosen.length === 0)
    return { result: "ignored", summary: "None of this job's stacks is chosen." };
  const denied = await deniedTo(s, request.actor, breakGlass ? "apply_force" : "apply", change, chosen);
  const observed = await observe(s, change, "keep");
  if (observed.kind === "refused")
    return refused(observed.refusal.kind === "superseded" ? { kind: "moved" } : observed.refusal);

  const known = observed.ledger.pulls[change.holder];
  const commanded = known?.stacks ?? [];
  // A job can wait long for a runner, or be run again days later.
  const at = request.kind === "command" ? request.at : undefined;
  const unseen = commanded.flatMap((entry) =>
    known && at !== undefined && !wasShownBy(at, known, entry) ? entry.name : [],
  );
  const reviewer = async (pull: Pull): Promise<Reviewer> => {
    const reviewOf = await (breakGlass ? unreviewed() : pullReviewer(s, change, change.holder, pull));
    const changed = await changedSince(s, commanded, pull.stacks);
    return (entry) => {
      const { approvers, refusals } = reviewOf(entry);
      const differs = changed.get(entry.name);
      const late: Refusal[] = unseen.includes(entry.name) ? [{ kind: "shown-later", stacks: [entry.name] }] : [];
      return { approvers, refusals: [...denied, ...(differs ? [differs] : refusals.length > 0 ? refusals : late)] };
    };
  };
  return {
    change,
    chosen,
    by: request.actor,
    reviewer,
    breakGlass,
    exception: breakGlass ? `break-glass: ${reason}` : undefined,
    isCurrent: () => isCurrent(s, change),
  };
}

async function report(
  s: Services,
  { holder, request }: ResolvedPullRequest,
  chosen: string[],
  { results, stopped }: Applied,
): Promise<Outcome> {
  const { view, verdict, ...outcome } = await conclude(s, holder);
  const failed = results.filter((result) => result.outcome !== "applied");

  const left = view.stacks.filter(({ entry, status }) => chosen.includes(entry.name) && !isSettled(status));
  const skipped = left.map(({ entry }) => entry.name).filter((name) => !results.some(({ stack }) => stack === name));
  const text = renderApplyReport(results, skipped, s.runUrl(s.job.run));
  if (text) await answer(s, request, text);
  await rollBackFailed(s, holder, results);
  if (failed.length > 0) return { ...outcome, result: s.cancel.aborted ? "interrupted" : "apply-failed" };

  const merged = verdict.kind === "settled" ? await automerge(s, view) : undefined;
  if (results.length === 0 && stopped && !merged) return { ...stopped, page: outcome.page };
  if (left.length === 0 || !stopped) return { ...outcome, ...merged, result: "applied" };

  const problems = stopped.refusals.map(explain);
  const heading = `Applied ${names(results.map(({ stack }) => stack))}, and stopped there`;
  await answer(s, request, renderProblems(heading, problems, s.runUrl(s.job.run)));
  return { ...outcome, result: "partly-applied", summary: `${heading}. ${problems.map(sentence).join(" ")}` };
}

/** A command is for the plans that were shown when it was given, even where they need no approval. */
async function changedSince(s: Services, commanded: StackRecord[], now: StackRecord[]): Promise<Map<string, Refusal>> {
  const changed = new Map<string, Refusal>();
  for (const { name: stack, shown, plan } of now) {
    const was = commanded.find(({ name }) => name === stack);
    const before = was?.plan?.outcome === "changes" ? was.shown : undefined;
    if (!shown || plan?.outcome !== "changes" || shown.fingerprint === before?.fingerprint) continue;
    const [next, reviewed] = [await fingerprintAt(s, shown.report), before && (await fingerprintAt(s, before.report))];
    const found = next ? differences(next, reviewed ? [reviewed] : []) : [];
    changed.set(stack, { kind: "differs", stack, differences: found.map(describeDifference) });
  }
  return changed;
}

async function isCurrent(s: Services, { pull, holder }: ResolvedPullRequest): Promise<boolean> {
  await followBase(s, pull.baseRef, holder);
  const { state, head, baseRef, draft } = await s.pulls.get(pull.number);
  return state === "open" && !draft && head === pull.head && baseRef === pull.baseRef;
}
