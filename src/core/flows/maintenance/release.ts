import { pullAt } from "../../domain/ledger/change.js";
import { holderFor, holderOf, type Holder } from "../../domain/ledger/holder.js";
import { explainVerdict } from "../../domain/render/verdict.js";
import { verdictOf } from "../../domain/rules/gate.js";
import type { Outcome } from "../../domain/rules/outcome.js";
import type { MergeNews } from "../../domain/rules/request.js";
import { sentence } from "../../domain/text/prose.js";
import { quote } from "../../domain/text/quoting.js";
import type { DiscoveryPorts, Ports, RepairPorts, SyncPorts } from "../ports.js";
import { followMove } from "../sync/follow-base.js";
import { wakeForgotten } from "../sync/forgotten-gates.js";
import { reconcile, reconcileOthers } from "../sync/reconcile.js";
import { endDeadClaims, recordClosed, recordClosedInto } from "../sync/repair.js";
import { warnOf } from "../sync/warnings.js";

/** Releases one pull request's locks that are due, whether or not the earlier steps succeeded. */
export async function releaseDue(s: SyncPorts & RepairPorts, pull: number, merge?: MergeNews): Promise<Outcome> {
  const holder = holderOf(pull);
  await endDeadClaims(s, (_, owner) => owner === holder);
  await recordClosed(s, [holder], merge);
  if (merge) await wakeBranchIfDue(s, holder);
  const view = await reconcile(s, holder);
  if (!view) return { result: "released", summary: `${holder} holds no lock.` };

  const summary = sentence(explainVerdict(verdictOf(view), view));
  const ours = view.history
    .filter(({ job }) => job.run === s.job.run && job.attempt === s.job.attempt)
    .map(({ outcome }) => outcome);
  if (ours.includes("interrupted")) return { result: "interrupted", summary };
  if (ours.includes("failed")) return { result: "apply-failed", summary };
  return { result: view.held.length > 0 ? "held" : "released", summary };
}

/** The run of a merge's push applies it. `[skip ci]` drops that run, and it may have come before GitHub knew of the merge. */
async function wakeBranchIfDue(s: Ports<"ledger" | "runs" | "workspace">, holder: Holder): Promise<void> {
  const ledger = await s.ledger.current();
  const { merge, baseRef = "" } = pullAt(ledger, holder) ?? {};
  if (merge?.stage !== "waiting") return;
  const { at, lease } = ledger.branches[baseRef] ?? {};
  const mayBePassed =
    lease ??
    (at !== undefined && (await s.workspace.fetchCommits(at)) && (await s.workspace.contains(at, merge.commit)));
  const runs = mayBePassed ? [] : await s.runs.on(merge.commit);
  if (runs.some(({ file, event, conclusion }) => file === s.runs.workflow && event === "push" && !conclusion)) return;
  await s.ledger.commit({ kind: "woken", holder: holderFor("branch", baseRef) });
}

/** A push may outdate open pull requests, and may bring the base in line with what a closed pull request applied. */
export async function baseMoved(s: SyncPorts & DiscoveryPorts & Ports<"pulls">, branch: string): Promise<Outcome> {
  const { changes, locks } = await s.ledger.current();
  const targeted = [...Object.values(changes), ...Object.values(locks).flatMap(({ dirty }) => dirty ?? [])].some(
    ({ baseRef }) => baseRef === branch || branch === s.defaultBranch,
  );
  const listing = s.pulls.listOpen();
  const hasForgotten = await wakeForgotten(s, branch, listing).catch(warnOf(s));
  if (!targeted && !hasForgotten)
    return { result: "ignored", summary: `No pull request with stacks targets ${quote(branch)}.` };

  try {
    await recordClosedInto(s, branch, listing);
  } finally {
    // This needs only git, so the stale gates are owed even if the API's budget is spent.
    await followMove(s, branch);
    // An earlier attempt may have written the ledger, and died before it wrote the comments.
    await reconcileOthers(s, s.job.attempt > 1);
  }
  return { result: "done", summary: `The gates of pull requests into ${quote(branch)} are current.` };
}
