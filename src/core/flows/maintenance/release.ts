import { holderOf, type Holder } from "../../domain/ledger/holder.js";
import { askedBy } from "../../domain/ledger/locks.js";
import { nameOf } from "../../domain/render/holder-name.js";
import { explainVerdict } from "../../domain/render/verdict.js";
import type { Command } from "../../domain/rules/commands.js";
import { verdictOf } from "../../domain/rules/gate.js";
import { refused, type Outcome } from "../../domain/rules/outcome.js";
import { select, selectableByName } from "../../domain/rules/selection.js";
import { names, quote, sentence } from "../../domain/text/prose.js";
import { deniedTo } from "../access/permissions.js";
import type { Services } from "../ports.js";
import { layoutAt } from "../stacks/discover.js";
import { followBase } from "../sync/follow-base.js";
import { reconcile, reconcileOthers } from "../sync/reconcile.js";
import { endDeadClaims, recordClosed, recordClosedInto } from "../sync/repair.js";

/** Releases what is due for one pull request, whatever became of the steps before. */
export async function releaseDue(s: Services, pull: number): Promise<Outcome> {
  const holder = holderOf(pull);
  await endDeadClaims(s, (_, owner) => owner === holder);
  await recordClosed(s, [holder]);
  const view = await reconcile(s, holder);
  if (!view) return { result: "released", summary: `${holder} holds no lock.` };

  const summary = sentence(explainVerdict(verdictOf(view), view)).trim();
  const ours = view.history
    .filter(({ job }) => job.run === s.job.run && job.attempt === s.job.attempt)
    .map(({ outcome }) => outcome);
  if (ours.includes("interrupted")) return { result: "interrupted", summary };
  if (ours.includes("failed")) return { result: "apply-failed", summary };
  return { result: view.held.length > 0 ? "held" : "released", summary };
}

export async function unlock(
  s: Services,
  holder: Holder,
  actor: string,
  { selector, force, reason }: Command,
): Promise<Outcome> {
  const denied = await deniedTo(s, actor, "unlock");
  if (denied.length > 0) return refused(...denied);
  await endDeadClaims(s, (_, owner) => owner === holder);
  await recordClosed(s, [holder]);

  const ledger = await s.books.current();
  const known = ledger.pulls[holder];
  const asked = Object.values(askedBy(ledger, holder));
  // Unlocking must work on a pull request that is closed or conflicted, so tags come from the default branch.
  const layout = known && (await layoutAt(s, s.defaultCommit, { ...known, holder }));
  const stacks = asked.length > 0 ? select(selector, selectableByName(asked, layout?.stacks)) : [];
  const decision = await s.books.commit({ kind: "unlocked", holder, stacks, force, reason: reason || undefined });
  await reconcile(s, holder);
  return decision.kind === "refused"
    ? refused(decision.refusal)
    : { result: "released", summary: `${nameOf(holder)} gave up ${names(stacks)}.` };
}

/** A push may outdate open pull requests, and may bring the base in line with what a closed one applied. */
export async function baseMoved(s: Services, branch: string): Promise<Outcome> {
  const targeted = Object.values((await s.books.current()).pulls).some(({ baseRef }) => baseRef === branch);
  if (!targeted) return { result: "ignored", summary: `No pull request with stacks targets ${quote(branch)}.` };

  await recordClosedInto(s, branch);
  await followBase(s, branch);
  // An earlier attempt may have written the ledger, and died before the gates.
  await reconcileOthers(s, s.job.attempt > 1);
  return { result: "done", summary: `The gates of pull requests into ${quote(branch)} are current.` };
}
