import { pullOf } from "../../domain/ledger/holder.js";
import type { PullView } from "../../domain/ledger/view.js";
import { prose, quote } from "../../domain/render/prose.js";
import { mayMerge } from "../../domain/rules/approvals.js";
import { reconcile } from "../ledger/reconcile.js";
import { closePull } from "../locking/close.js";
import { followBase } from "../looking/follow-base.js";
import type { Services } from "../services.js";

/** Merges a pull request whose gate is green. A merge by the job's token fires no event, so it also does what those would. */
export async function automerge(s: Services, view: PullView): Promise<{ summary: string } | undefined> {
  const { enabled, method } = s.rules.automerge;
  const number = pullOf(view.holder);
  if (!enabled || !number || view.mode || view.stacks.length === 0 || !mayMerge(view, await s.pulls.reviews(number)))
    return undefined;

  const pull = await s.pulls.get(number);
  const merge = await s.pulls.merge(number, view.head, method);
  if (merge.kind === "declined") {
    const summary = `The gate is green, but GitHub declined the merge: ${quote(merge.why)}. Merge by hand, or comment \`planlock apply\` to try again.`;
    await s.comments.reply(number, `declined-${s.job.run}-${s.job.attempt}`, prose(summary));
    return { summary };
  }
  await closePull(s, { ...pull, state: "merged", mergeCommit: merge.commit, closedAt: s.now() });
  await followBase(s, view.baseRef);
  await reconcile(s, view.holder);
  return { summary: "The gate is green, and the pull request is merged." };
}
