import type { Pull } from "../../../domain/ledger/change.js";
import { holderFor, type Holder } from "../../../domain/ledger/holder.js";
import { locksOf } from "../../../domain/ledger/locks.js";
import type { StoredFile } from "../../../domain/ledger/references.js";
import type { Lock } from "../../../domain/ledger/state.js";
import { viewOf } from "../../../domain/ledger/view.js";
import { renderApplyReport, type ApplyResult } from "../../../domain/render/apply-report.js";
import { COMMENT_BYTES, renderComment } from "../../../domain/render/comment.js";
import { explain } from "../../../domain/render/refusals.js";
import { renderRollback } from "../../../domain/render/rollback.js";
import { explainVerdict } from "../../../domain/render/verdict.js";
import type { Command } from "../../../domain/rules/commands.js";
import { verdictOf } from "../../../domain/rules/gate.js";
import { refused, refusedFor, type Done, type Outcome } from "../../../domain/rules/outcome.js";
import { select, selectableByName } from "../../../domain/rules/selection.js";
import { commandFor, names, prose, sentence } from "../../../domain/text/prose.js";
import { UserError } from "../../../domain/user-error.js";
import { deniedTo } from "../../access/permissions.js";
import { applyCleared, type Progress } from "../../pipeline/apply.js";
import { approve, namedIn } from "../../pipeline/approve.js";
import { observeAndPlan, replanOf } from "../../pipeline/plan.js";
import { observe, ownStacks, type ResolvedChange } from "../../pipeline/resolved.js";
import { namedReviewer, type Reviewer } from "../../pipeline/review.js";
import type { Services } from "../../ports.js";
import { pageOf, resultAt } from "../../sync/publish.js";
import { reconcile } from "../../sync/reconcile.js";
import { endDeadClaims, recordClosed } from "../../sync/repair.js";
import { threadFor } from "../../sync/threads.js";
import { resolveRollback } from "./resolve.js";
import { proposeRevert } from "./revert.js";

const ANOTHER_JOBS: Outcome = { result: "ignored", summary: "This rollback is another job's." };

export const dirtyOf = async (s: Services, owner: Holder): Promise<[string, Lock][]> =>
  locksOf(await s.books.current(), owner).filter(([, { dirty }]) => dirty);

export async function rollbackCommand(
  s: Services,
  owner: Holder,
  actor: string,
  { selector }: Command,
): Promise<Outcome> {
  await endDeadClaims(s, (_, holder) => holder === owner);
  await recordClosed(s, [owner]);
  const dirty = await dirtyOf(s, owner);
  if (dirty.length === 0) return refused({ kind: "nothing-to-roll-back" });
  const claim = dirty.find(([, lock]) => lock.claim)?.[1].claim;
  if (claim) return refused({ kind: "live-claim", stack: claim.stack, run: claim.job.run });

  const all = await resolveRollback(s, owner, dirty, [actor]);
  const stacks = [...all.stacks.values()].map(({ stack }) => stack);
  const chosen = select(
    selector,
    selectableByName(
      dirty.map(([, { stack }]) => stack),
      stacks,
    ),
  ).filter((name) => !s.share || ownStacks(s, all).includes(name));
  const change =
    chosen.length < dirty.length
      ? await resolveRollback(
          s,
          owner,
          dirty.filter(([, { stack }]) => chosen.includes(stack)),
          [actor],
        )
      : all;
  const own = ownStacks(s, change);
  if (own.length === 0) return ANOTHER_JOBS;
  if (own.length < change.stacks.size)
    return refusedFor({
      cause: "These stacks are applied by different jobs, so no one rollback can cover them all.",
      remedy: `Roll back one job's at a time, such as with ${commandFor("rollback", own)}.`,
    });
  const denied = await deniedTo(s, actor, "apply", change);
  return denied.length > 0 ? refused(...denied) : planAndUndo(s, owner, change);
}

/** Under `rollback.auto`, for the stacks whose apply has just failed. */
export async function rollBackFailed(s: Services, owner: Holder, results: ApplyResult[]): Promise<void> {
  const failed = results.flatMap(({ stack, outcome }) => (outcome === "failed" ? stack : []));
  const text = await rollBackUnasked(
    s,
    owner,
    (await dirtyOf(s, owner)).filter(([, { stack }]) => failed.includes(stack)),
  );
  const thread = text && (await threadFor(s, owner));
  if (text && thread)
    await s.comments.reply(
      thread,
      `rollback-${s.job.run}-${s.job.attempt}-${(await s.books.current()).sequence}`,
      text,
    );
}

/** Returns what there is to say, if the rules have it tried at all. */
export async function rollBackUnasked(
  s: Services,
  owner: Holder,
  locks: [string, Lock][],
): Promise<string | undefined> {
  if (!(s.rules.rollback.auto ?? s.rules.mode === "train") || locks.length === 0 || s.cancel.aborted) return undefined;
  // Nobody asked, so it is the authors of the failed change who cannot approve an unsafe one alone.
  const { author = "", diff, authors = [author, diff?.by ?? ""] } = (await s.books.current()).pulls[owner] ?? {};
  try {
    const change = await resolveRollback(s, owner, locks, [...new Set(authors)].filter(Boolean));
    return (await planAndUndo(s, owner, change)).reply;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return prose(`${error.message} ${error.remedy}`);
  }
}

/** Undefined unless the command names a plan of the holder's rollback. */
export async function applyRollback(
  s: Services,
  owner: Holder,
  actor: string,
  command: Command,
): Promise<Outcome | undefined> {
  const known = (await s.books.current()).pulls[holderFor("rollback", owner)];
  if (!known || namedIn(command, known.stacks).length === 0) return undefined;
  if (known.state !== "open") return s.share && ANOTHER_JOBS;
  await endDeadClaims(s, (_, holder) => holder === owner);
  const locks = (await dirtyOf(s, owner)).filter(([key]) => known.stacks.some((entry) => entry.key === key));
  const change = await resolveRollback(s, owner, locks, known.authors ?? []);
  if (s.share && ownStacks(s, change).length === 0) return ANOTHER_JOBS;
  await observe(s, change, "keep");

  const applying = await approve(
    s,
    { change, reviewer: (pull) => namedReviewer(s, change, pull), exception: "rollback" },
    actor,
    command,
  );
  if ("refusals" in applying) return applying;
  const reports = await reportsOf(s, change);
  const progress = await applyCleared(s, applying);
  return progress.results.length === 0 && progress.reasons.length > 0
    ? refused(...progress.reasons)
    : conclude(s, owner, change, progress, reports);
}

async function planAndUndo(s: Services, owner: Holder, change: ResolvedChange): Promise<Done> {
  await observeAndPlan(s, change, "keep", replanOf(s, { stacks: [...change.stacks.keys()], destroy: true }));
  const reports = await reportsOf(s, change);
  // Never a part of an unsafe one. A dependent is judged again once its upstream is back.
  const reviewer = ({ stacks }: Pull): Promise<Reviewer> => {
    const safe = stacks.every(({ plan }) => plan?.safe);
    return Promise.resolve(({ name }) => ({
      approvers: [],
      refusals: safe ? [] : [{ kind: "unreviewed", stacks: [name] }],
    }));
  };
  const { results, reasons } = await applyCleared(s, { change, reviewer, exception: "safe rollback" }, true);
  return conclude(s, owner, change, { results, reasons: reasons.filter(({ kind }) => kind !== "unreviewed") }, reports);
}

async function conclude(
  s: Services,
  owner: Holder,
  change: ResolvedChange,
  { results, reasons }: Progress,
  reports: StoredFile[],
): Promise<Done> {
  const view = viewOf(
    (await s.books.commit({ kind: "delivered", holder: change.holder })).ledger,
    change.holder,
    s.now(),
  );
  await reconcile(s, owner);
  const report = renderApplyReport(results, [], s.runUrl(s.job.run));

  if (view?.state === "open") {
    const why = reasons.map((reason) => sentence(explain(reason)));
    const page = renderComment(await pageOf(s, view), COMMENT_BYTES / 2);
    const summary = ["The rollback is not applied.", ...why, sentence(explainVerdict(verdictOf(view), view))].join(" ");
    const failed = results.some(({ failure }) => failure);
    const reply = ["## Rollback", ...why.map(prose), failed ? report : page].join("\n\n");
    const errored = view.stacks.some(({ status }) => status.kind === "errored");
    return { result: failed ? "apply-failed" : errored ? "plan-failed" : "planned", summary, reply };
  }

  const revert = await proposeRevert(s, owner, change);
  const summary =
    `Rolled back ${names([...change.stacks.keys()])} to ${names([change.survey.head.slice(0, 7)])}. ${revert}`.trim();
  return {
    result: "rolled-back",
    summary,
    reply: ["### Rolled back", prose(summary), ...(await verdictsIn(s, reports))].join("\n\n"),
  };
}

/** The ledger forgets a rollback as soon as its stacks are clean, so its reports are kept from before that. */
async function verdictsIn(s: Services, reports: StoredFile[]): Promise<string[]> {
  const results = await Promise.all(reports.slice(0, 20).map((stored) => resultAt(s, stored)));
  return results.flatMap((result) =>
    result?.rollback ? renderRollback(result.rollback, 50_000 / results.length) : [],
  );
}

const reportsOf = async (s: Services, { holder }: ResolvedChange): Promise<StoredFile[]> =>
  (await s.books.current()).pulls[holder]?.stacks.flatMap(({ plan }) => plan?.report ?? []) ?? [];
