import type { AffectedStack, StackRecord } from "../../../domain/ledger/change.js";
import { driftPlanId } from "../../../domain/ledger/drift.js";
import type { Found } from "../../../domain/ledger/drift-state.js";
import { differences } from "../../../domain/plan/fingerprint.js";
import { renderApplyReport } from "../../../domain/render/apply-report.js";
import { describeDifference } from "../../../domain/render/differences.js";
import { explain } from "../../../domain/render/refusals.js";
import { CREATE_KEY } from "../../../domain/render/stack-status.js";
import type { Command } from "../../../domain/rules/commands.js";
import { refused, refusedFor, type Outcome } from "../../../domain/rules/outcome.js";
import type { Refusal } from "../../../domain/rules/refusal.js";
import type { Actionable } from "../../../domain/rules/request.js";
import { prose, quote } from "../../../domain/text/prose.js";
import { applyLayers, unreviewed, type Applied, type Applying } from "../../pipeline/apply-layers.js";
import { planAgain } from "../../pipeline/plan.js";
import { namedReviewer, type Reviewer } from "../../pipeline/review.js";
import type { Services } from "../../ports.js";
import { answer } from "../../sync/answer.js";
import { fingerprintAt, resultAt } from "../../sync/publish.js";
import { repairBlockers } from "../../sync/repair.js";
import { changesOf, planForDrift } from "./plans.js";
import { publishCheck, stackOn, type OnIssue } from "./recheck.js";
import { resolveDrift } from "./resolve.js";

/** Takes the lock, plans again, and applies only if that is the plan which the comment named. */
export async function applyDrift(s: Services, on: OnIssue, request: Actionable, command: Command): Promise<Outcome> {
  const { selector, breakGlass, reason } = command;
  const { holder, key, stack } = on.target;
  const found = on.deployed.ledger.drift?.[holder]?.found;
  const fingerprint = found?.fingerprint;
  if (!fingerprint || selector.words.join().toLowerCase() !== driftPlanId(found))
    return refused({ kind: "needs-plan-id" });
  if (!s.keys) return refusedFor({ cause: "This job has no encryption key, so it cannot apply.", remedy: CREATE_KEY });

  if (found.refreshOnly && on.deployed.ledger.locks[key]?.dirty) {
    const cause = `A refresh cannot finish the apply that has left ${quote(stack.name)} dirty.`;
    return refusedFor({ cause, remedy: "Comment `planlock plan` for a normal plan." });
  }

  const approved = breakGlass
    ? undefined
    : await s.books.commit({ kind: "drift-approved", holder, stack: stack.name, fingerprint });
  if (approved?.kind === "refused") return refused(approved.refusal);
  const approvers = approved?.ledger.drift?.[holder]?.found?.approvers;

  const seen = await resolveDrift(s, on, found);
  if ("refusals" in seen) return seen;
  const { change, affected } = seen;
  const { head, baseRef } = change.survey;
  const { scope, authors } = change.facts;
  // The approvals are those of the plan that the issue shows, and of no other.
  const asShown = (entry: StackRecord): StackRecord => ({
    ...entry,
    shown: { fingerprint, report: found.report, tried: false, approvers },
  });
  const reviewerOf = async (entry: StackRecord): Promise<Reviewer> => {
    const reviewOf = await (breakGlass
      ? unreviewed()
      : namedReviewer(s, change, { head, authors, stacks: [asShown(entry)] }));
    return (entry) => reviewOf(asShown(entry));
  };

  // Nobody's lock is taken for a plan that still lacks an approval.
  const { refusals } = (await reviewerOf(affected))(affected);
  if (refusals.length > 0) return refused(...refusals.map((refusal) => onIssue(refusal, found)));
  await repairBlockers(s, holder, [key]);
  const begun = await s.books.commit({
    kind: "drift-begun",
    holder,
    fingerprint,
    stack: affected,
    head,
    baseRef,
    scope,
    authors,
  });
  if (begun.kind === "refused") return refused(begun.refusal);

  const applying: Applying = {
    ...{ change, breakGlass, exception: breakGlass ? `break-glass: ${reason}` : undefined },
    reviewer: async ({ stacks: [entry] }) =>
      entry?.plan?.fingerprint === fingerprint
        ? reviewerOf(entry)
        : () => ({ approvers: [], refusals: [{ kind: "needs-plan-id" }] }),
  };
  let attempt: Attempt;
  try {
    attempt = await planAndApply(s, applying, affected, fingerprint);
  } finally {
    await s.books.commit({ kind: "drift-ended", holder, worker: s.job });
  }
  return "results" in attempt ? afterApply(s, on, request, found, attempt) : showInstead(s, on, found, attempt.other);
}

type Attempt = Applied | { other: StackRecord["plan"] };

async function planAndApply(
  s: Services,
  applying: Applying,
  { name }: AffectedStack,
  fingerprint: string,
): Promise<Attempt> {
  const { change } = applying;
  const { ledger } = await planAgain(s, change, [name]);
  const plan = ledger.pulls[change.holder]?.stacks[0]?.plan;
  return plan?.outcome === "changes" && plan.fingerprint === fingerprint
    ? applyLayers(s, applying, [name])
    : { other: plan };
}

/** The new plan is as good as a check, so the issue shows it in the place of the one that was named. */
async function showInstead(
  s: Services,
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
    return refusedFor({ cause, remedy: "The issue shows why. Give the command again once that is fixed." });
  }
  const [next, named] = [result.report?.fingerprint, await fingerprintAt(s, found.report)];
  return refused({
    kind: "differs",
    stack,
    differences: next && named ? differences(next, [named]).map(describeDifference) : [],
  });
}

async function afterApply(
  s: Services,
  on: OnIssue,
  request: Actionable,
  found: Found,
  { results, stopped }: Applied,
): Promise<Outcome> {
  if (results.length === 0)
    return refused(...(stopped?.refusals ?? [{ kind: "moved" }]).map((refusal) => onIssue(refusal, found)));
  const report = renderApplyReport(results, [], s.runUrl(s.job.run));
  if (report) await answer(s, request, report);
  const stack = quote(on.target.stack.name);
  if (results.some(({ failure }) => failure)) {
    const summary = `The apply of ${stack} failed, and the lock is kept. Comment \`planlock plan\` on the issue to see what is left.`;
    return { result: s.cancel.aborted ? "interrupted" : "apply-failed", summary, page: report };
  }

  const summary = `Applied plan ${quote(driftPlanId(found))} to ${stack}.`;
  await answer(s, request, `${prose(summary)} [Log and state backup](${s.runUrl(s.job.run)}).`);
  // The apply stands whatever becomes of this, and the next scheduled check does the same.
  await confirm(s, on).catch((error: unknown) =>
    s.log.warn(`The issue could not be brought up to date: ${String(error)}`),
  );
  return { result: "applied", summary };
}

/** Only a clean plan of the scheduled kind closes the issue. */
async function confirm(s: Services, earlier: OnIssue): Promise<void> {
  const { deployed, target } = await stackOn(s, earlier.deployed.branch, earlier.target.stack.name);
  const refreshOnly = deployed.ledger.drift?.[target.holder]?.refreshOnly ?? false;
  await publishCheck(s, deployed, await planForDrift(s, deployed, [target], refreshOnly), refreshOnly);
}

/** An issue has no reviews, so the usual remedy would mislead. */
function onIssue(refusal: Refusal, found: Found): Refusal {
  if (refusal.kind !== "needs-approval") return refusal;
  const remedy = `Each person who approves comments ${quote(`planlock apply ${driftPlanId(found)}`)}, and the last of them sets off the apply.`;
  return { kind: "problem", problem: { cause: explain(refusal).cause, remedy } };
}
