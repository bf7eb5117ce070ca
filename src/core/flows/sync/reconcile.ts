import type { Holder } from "../../domain/ledger/holder.js";
import type { ChangeView, PullView } from "../../domain/ledger/view.js";
import { JOB_SUMMARY_BYTES, renderComment } from "../../domain/render/comment.js";
import { explainComment } from "../../domain/render/shared-gate.js";
import { verdictOf } from "../../domain/rules/gate.js";
import { owedIn } from "../../domain/rules/owed-gates.js";
import { sentence } from "../../domain/text/prose.js";
import { UserError } from "../../domain/user-error.js";
import type { SyncPorts } from "../ports.js";
import { converge } from "./converge.js";
import { isSideEffect } from "./outbox.js";
import { pageOf } from "./reports.js";

export async function reconcile(s: SyncPorts, own?: Holder): Promise<ChangeView | undefined> {
  const published = await converge(s, { own });
  return own === undefined ? undefined : published.get(own);
}

export async function reconcileAll(s: SyncPorts): Promise<void> {
  await converge(s, { everything: true, strict: true });
}

/** Covers every change, for a run that has done its job even if one of them cannot be published. */
export async function reconcileWherePossible(s: SyncPorts): Promise<void> {
  await converge(s, { everything: true });
}

/** For a run whose whole job is other pull requests' gates. */
export async function reconcileOthers(s: SyncPorts, everything: boolean): Promise<void> {
  await converge(s, { everything, strict: true });
}

/** Reconciles a pull request, and adds its check run. */
export async function publishWithCheck(s: SyncPorts, own: Holder): Promise<PullView> {
  const view = (await converge(s, { own, check: true })).get(own);
  if (view?.kind !== "pull-request")
    throw new UserError(
      "The pull request was closed while this run worked on it.",
      "See its comment for what it left.",
    );
  return view;
}

/** The end of a plan or an apply: publishes the pull request, and sums it up. */
export async function reconcileWithCheck(s: SyncPorts, own: Holder) {
  const view = await publishWithCheck(s, own);
  const verdict = verdictOf(view);
  const page = renderComment(await pageOf(s, view), JOB_SUMMARY_BYTES);
  return { view, verdict, page, summary: sentence(explainComment(view)) };
}

/**
 * Shuts the stale gates that an earlier run has left green, and writes the comments that it had to put off. A run that
 * `wasRefused` may also have left tasks of its own, as by finding on the way that a pull request is closed.
 */
export async function reconcileOwed(s: SyncPorts, { wasRefused }: { wasRefused: boolean }): Promise<void> {
  // A ledger that cannot be read is the concern of the runs that need it.
  const ledger = await s.ledger.current().catch(() => undefined);
  const owed = ledger
    ? [...owedIn(ledger, "shut-gate"), ...(s.budget.isLow ? [] : owedIn(ledger, "update-comment"))]
    : [];
  const hasOwn = wasRefused && ledger?.outbox.some((due) => due.run === s.job.run && isSideEffect(due));
  if (hasOwn || owed.some(({ run }) => run !== s.job.run)) await converge(s, {});
}
