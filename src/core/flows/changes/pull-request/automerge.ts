import { comment, either } from "../../../domain/advice.js";
import { numberOf } from "../../../domain/ledger/holder.js";
import type { PullView } from "../../../domain/ledger/view.js";
import { mayAutomerge } from "../../../domain/rules/approvals.js";
import { sharedGateOf } from "../../../domain/rules/shared-gate.js";
import { renderAdvice } from "../../../domain/text/advice.js";
import { prose } from "../../../domain/text/prose.js";
import { quote } from "../../../domain/text/quoting.js";
import type { DiscoveryPorts, Ports, SyncPorts } from "../../ports.js";
import { closePull } from "../../sync/close.js";
import { followMove } from "../../sync/follow-base.js";
import { wakeForgotten } from "../../sync/forgotten-gates.js";
import { reconcile } from "../../sync/reconcile.js";
import { warnOf } from "../../sync/warnings.js";

/** Merges a pull request whose gate is green. A merge by the job's token fires no event, so this also does what the close and the push would. */
export async function automerge(
  s: SyncPorts & DiscoveryPorts & Ports<"pulls">,
  view: PullView,
): Promise<{ summary: string } | undefined> {
  const { enabled, method } = s.rules.automerge;
  const number = numberOf(view.holder);
  if (!enabled || view.mode || view.stacks.length === 0 || sharedGateOf(view).state !== "success") return undefined;
  if (!mayAutomerge(view, await s.pulls.reviews(number))) return undefined;

  const pull = await s.pulls.get(number);
  const merge = await s.pulls.merge(number, view.head, method);
  if (merge.kind === "declined") {
    const advice = either({ kind: "merge", note: "by hand" }, comment("apply", { note: "to try again" }));
    const summary = `The gate is green, but GitHub declined the merge: ${quote(merge.why)}. ${renderAdvice(advice)}`;
    await s.comments.reply(number, `declined-${s.job.run}-${s.job.attempt}`, prose(summary));
    return { summary };
  }
  await closePull(s, { ...pull, state: "merged", mergeCommit: merge.commit, closedAt: s.now() });
  await followMove(s, view.baseRef);
  await wakeForgotten(s, view.baseRef).catch(warnOf(s));
  await reconcile(s, view.holder);
  return { summary: "The gate is green, and the pull request is merged." };
}
