import { approveById, comment, inOrder, withRemark } from "../../../domain/advice.js";
import { driftPlanId } from "../../../domain/ledger/drift.js";
import type { Found } from "../../../domain/ledger/drift-state.js";
import type { Refusal } from "../../../domain/ledger/refusal.js";
import type { StackRecord } from "../../../domain/ledger/stack-record.js";
import { renderApplyReport } from "../../../domain/render/apply-report.js";
import { explain } from "../../../domain/render/refusals.js";
import { CREATE_KEY } from "../../../domain/render/stack-status.js";
import { judgeApproval } from "../../../domain/rules/approval-rule.js";
import type { Command } from "../../../domain/rules/commands.js";
import { isRefused, refused, refusedFor, type Outcome } from "../../../domain/rules/outcome.js";
import type { Actionable } from "../../../domain/rules/request.js";
import { failureOf } from "../../../domain/rules/result.js";
import { differencesFrom } from "../../../domain/rules/reviewed.js";
import { renderAdvice } from "../../../domain/text/advice.js";
import { prose } from "../../../domain/text/prose.js";
import { quote } from "../../../domain/text/quoting.js";
import { deniedTo } from "../../access/permissions.js";
import type { Applied } from "../../pipeline/apply-layers.js";
import { planIdEvidence } from "../../pipeline/evidence.js";
import { runPipeline } from "../../pipeline/pipeline.js";
import { replanOf } from "../../pipeline/plan.js";
import type { EnginePorts, PipelinePorts, Ports } from "../../ports.js";
import { scopesByState } from "../../stacks/others-states.js";
import { answer } from "../../sync/answer.js";
import { repairBlockers } from "../../sync/repair.js";
import { fingerprintAt, resultAt } from "../../sync/reports.js";
import type { IssuePorts } from "./issues.js";
import { changesOf, planForDrift } from "./plans.js";
import { publishCheck, stackOn, type OnIssue } from "./recheck.js";
import { resolveDrift } from "./resolve.js";

/** Takes the lock, plans again, and applies only if that is the plan which the comment named. */
export async function applyDrift(
  s: PipelinePorts,
  on: OnIssue,
  request: Actionable,
  command: Command,
): Promise<Outcome> {
  const { selector, breakGlass, reason } = command;
  const { holder, key, stack } = on.target;
  const found = on.deployed.ledger.drift?.[holder]?.found;
  const fingerprint = found?.fingerprint;
  if (!fingerprint || selector.words.join().toLowerCase() !== driftPlanId(found))
    return refused({ kind: "needs-plan-id" });
  if (!s.keys) return refusedFor({ cause: "This job has no encryption key, so it cannot apply.", remedy: CREATE_KEY });

  if (found.refreshOnly && on.deployed.ledger.locks[key]?.dirty) {
    const cause = `A refresh cannot finish the apply that has left ${quote(stack.name)} dirty.`;
    return refusedFor({ cause, remedy: comment("plan", { note: "for a normal plan" }) });
  }

  const change = await resolveDrift(s, on, found, breakGlass);
  if (isRefused(change)) return change;
  const [sharer] = (await scopesByState(s, change.head, change)).get(key) ?? [];
  if (sharer) return refused({ kind: "contested", scope: sharer, stack: stack.name, isKept: true });
  // Only now are the rules from before the plan's code known.
  const denied = await deniedTo(s, request.actor, breakGlass ? "apply_force" : "apply", change);
  if (denied.length > 0) return refused(...denied);

  const approved = breakGlass
    ? undefined
    : await s.ledger.commit({ kind: "drift-approved", holder, stack: stack.name, fingerprint });
  if (approved?.kind === "refused") return refused(approved.refusal);
  const approvers = approved?.ledger.drift?.[holder]?.found?.approvers ?? [];

  const { head, baseRef, scope, details, affected: [affected] = [] } = change;
  if (!affected) return refused({ kind: "moved" });

  // The approvals are those of the plan that the issue shows, and of no other.
  const byId = { kind: "plan-id", only: { fingerprint, approvers } } as const;
  if (!breakGlass) {
    // No lock is taken for a plan that still lacks an approval.
    const evidence = await planIdEvidence(s, change, { head, stacks: [affected], authors: details.authors }, approvers);
    const { refusals } = judgeApproval({ ...byId, evidence }, affected);
    if (refusals.length > 0) return refused(...refusals.map((refusal) => onIssue(refusal, found)));
  }

  await repairBlockers(s, holder, [key]);
  const begun = await s.ledger.commit({
    kind: "drift-begun",
    holder,
    fingerprint,
    stack: affected,
    head,
    baseRef,
    scope,
    authors: details.authors,
    breaksGlass: breakGlass,
  });
  if (begun.kind === "refused") return refused(begun.refusal);

  const end = () => s.ledger.commit({ kind: "drift-ended", holder, lessee: s.job });
  return runPipeline(s, {
    change,
    plan: { locking: "keep", replan: replanOf(s, { stacks: [stack.name], options: "kept" }) },
    apply: {
      rule: breakGlass ? { kind: "break-glass", reason, fingerprints: [fingerprint] } : byId,
      stacks: [stack.name],
    },
    report: async (applied, [{ plan } = { plan: undefined }]) => {
      await end();
      const isNamed = plan?.outcome === "changes" && plan.fingerprint === fingerprint;
      return isNamed ? afterApply(s, on, request, found, applied) : showInstead(s, on, found, plan);
    },
  }).finally(end);
}

/** The new plan is as good as a check, so the issue shows it in the place of the named plan. */
async function showInstead(
  s: EnginePorts & IssuePorts & Ports<"now" | "results">,
  { deployed, target }: OnIssue,
  found: Found,
  plan: StackRecord["plan"],
): Promise<Outcome> {
  const result = plan && (await resultAt(s, plan.report));
  if (!result || s.cancel.aborted) return refused({ kind: "moved" });
  const stack = target.stack.name;
  const usual = deployed.ledger.drift?.[target.holder]?.refreshOnly ?? false;
  if (plan.outcome === "empty" || changesOf({ target, result }, false) === "clean") {
    await (found.refreshOnly === usual
      ? publishCheck(s, deployed, [{ target, result }], usual)
      : confirm(s, { deployed, target }));
    const summary = `A new plan of ${quote(stack)} is empty, so nothing was applied.`;
    return { result: "no-changes", summary, reply: prose(summary) };
  }

  await publishCheck(s, deployed, [{ target, result }], found.refreshOnly);
  if (result.failure) {
    const cause = `A new plan of ${quote(stack)} failed, so nothing was applied.`;
    return refusedFor({
      cause,
      remedy: withRemark("The issue shows why.", inOrder("Put that right", comment("plan"))),
    });
  }
  const [next, named] = [result.report?.fingerprint, await fingerprintAt(s, found.report)];
  return refused({
    kind: "differs",
    stack,
    differences: next && named ? differencesFrom(next, [{ fingerprint: named }]) : [],
  });
}

async function afterApply(
  s: EnginePorts & IssuePorts & Ports<"now" | "results">,
  on: OnIssue,
  request: Actionable,
  found: Found,
  { results, refusals }: Applied,
): Promise<Outcome> {
  if (results.length === 0)
    return refused(
      ...(refusals.length > 0 ? refusals : [{ kind: "moved" } as const]).map((refusal) => onIssue(refusal, found)),
    );
  const report = renderApplyReport(results, [], s.links.log, { kind: "drift" });
  if (report) await answer(s, request, report);
  const stack = quote(on.target.stack.name);
  if (results.some(({ failure }) => failure)) {
    const summary = `The apply of ${stack} failed, and the lock is kept. ${renderAdvice(comment("plan", { on: "the issue", note: "to see what is left" }))}`;
    return { result: failureOf(results, s.cancel.aborted) ?? "apply-failed", summary, page: report };
  }

  const summary = `Applied plan ${quote(driftPlanId(found))} to ${stack}.`;
  await answer(s, request, `${prose(summary)} [Log and state backup](${s.links.log}).`);
  // The apply counts even if this check fails, and the next scheduled check will close the issue.
  await confirm(s, on).catch((error: unknown) =>
    s.log.warn(`The issue could not be brought up to date: ${String(error)}`),
  );
  return { result: "applied", summary };
}

/** Only a clean plan of the scheduled kind closes the issue. */
async function confirm(s: EnginePorts & IssuePorts & Ports<"now" | "results">, earlier: OnIssue): Promise<void> {
  const { deployed, target } = await stackOn(s, earlier.deployed.branch, earlier.target.stack.name);
  const refreshOnly = deployed.ledger.drift?.[target.holder]?.refreshOnly ?? false;
  await publishCheck(s, deployed, await planForDrift(s, deployed, [target], refreshOnly), refreshOnly);
}

/** An issue has no reviews, so the usual remedy for a missing approval would mislead. */
function onIssue(refusal: Refusal, found: Found): Refusal {
  if (refusal.kind !== "needs-approval") return refusal;
  const authors = refusal.discounted.map(({ login }) => login);
  const remedy = withRemark("The last approval sets off the apply.", approveById([driftPlanId(found)], authors));
  return { kind: "problem", problem: { cause: explain(refusal).cause, remedy } };
}
