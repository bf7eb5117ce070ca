// `rollback` on a merged pull request that has left nothing dirty. Its revert is reviewed like any other change.
import { changedPaths } from "../../../adapters/git/trees.js";
import type { PullRequest } from "../../../adapters/github/pulls.js";
import { comment, nothingToDo, openPull } from "../../../domain/advice.js";
import { pullsIn } from "../../../domain/ledger/change.js";
import { holderOf, pullOf, type Holder } from "../../../domain/ledger/holder.js";
import { splitTag } from "../../../domain/ledger/scopes.js";
import { Problem } from "../../../domain/problem.js";
import { renderRevertBody } from "../../../domain/render/rollback.js";
import { refusedFor, type Outcome } from "../../../domain/rules/outcome.js";
import { revertBranch, revertIn } from "../../../domain/rules/reverts.js";
import { chooses, type Selector } from "../../../domain/rules/selection.js";
import { prose } from "../../../domain/text/prose.js";
import { names, quote } from "../../../domain/text/quoting.js";
import type { Ports, SyncPorts } from "../../ports.js";
import { baseBefore } from "../../sync/merged-stacks.js";
import { reconcile } from "../../sync/reconcile.js";

/** Undefined unless `owner` is a merged pull request. */
export async function revertMerged(
  s: SyncPorts & Ports<"authoring" | "pulls" | "workspace">,
  owner: Holder,
  actor: string,
  selector: Selector,
): Promise<Outcome | undefined> {
  const number = pullOf(owner);
  const pull = number === undefined ? undefined : await s.pulls.find(number);
  if (pull?.state !== "merged") return undefined;
  // Each scope's run gets the comment, and one revert serves them all.
  const ledger = await s.ledger.current();
  const isDirtyElsewhere = Object.values(ledger.locks).some(({ holder }) => splitTag(holder).name === owner);
  if (isDirtyElsewhere) return undefined;
  if (chooses(selector))
    return refusedFor({
      cause: "A merged pull request is reverted as a whole.",
      remedy: comment("rollback", { note: "without stacks" }),
    });

  const [branch, title] = [revertBranch(pull.number, actor), `Revert ${owner}`];
  const [other] =
    pullsIn(ledger).find(
      ([, { state, fork, headRef }]) =>
        state === "open" && !fork && headRef !== branch && revertIn(headRef)?.pull === pull.number,
    ) ?? [];
  if (other)
    return refusedFor({
      cause: `${other} reverts this pull request already.`,
      remedy: nothingToDo(`${other} says what it needs`),
    });
  const failure = await pushRevert(s, pull, branch, title);
  if (failure) return refusedFor(failure);
  const proposed = await s.pulls.propose(branch, pull.baseRef, { title, body: renderRevertBody(owner, actor) });
  if ("declined" in proposed)
    return refusedFor({
      cause: `GitHub declined the pull request: ${quote(proposed.declined)}.`,
      remedy: openPull(`from the branch ${quote(branch)}`),
    });

  // A pull request that the job's token opens starts no run.
  const holder = holderOf(proposed.number);
  await s.ledger.commit({ kind: "woken", holder });
  await reconcile(s);
  const summary = `${holder} reverts this pull request. Its comment will have the plan, and what no revert undoes. Nothing is applied until it is approved.`;
  return { result: "done", summary, reply: prose(summary) };
}

/** The commit follows the merge itself, so that git keeps whatever has been merged since. */
async function pushRevert(
  s: Ports<"authoring" | "rules" | "workspace">,
  { head, baseRef, mergeCommit }: PullRequest,
  branch: string,
  title: string,
): Promise<Problem | undefined> {
  const { workspace } = s;
  const byHand = (cause: string) => ({ cause, remedy: openPull("that reverts it by hand") });
  const tip = await workspace.fetchTip(baseRef);
  if (
    !tip ||
    !mergeCommit ||
    !(await workspace.fetchCommits(mergeCommit)) ||
    !(await workspace.contains(tip, mergeCommit))
  )
    return byHand(`${quote(baseRef)} no longer has this pull request's merge.`);

  const before = await baseBefore(s, mergeCommit, head);
  const paths = await changedPaths(workspace.git, before, mergeCommit);
  const commit = await s.authoring.restoring(mergeCommit, [{ commit: before, paths }], title);
  const merge = commit === undefined ? undefined : await workspace.merge(tip, commit);
  // Somebody may have pushed to the branch of an earlier command.
  const earlier = await workspace.fetchTip(branch);
  const isKept = earlier !== undefined && !(await workspace.contains(tip, earlier));
  if (merge?.kind === "conflict")
    return isKept ? undefined : byHand(`Later changes to ${names(merge.paths)} conflict with a revert.`);
  if (!commit || !merge || (await changedPaths(workspace.git, tip, merge.commit)).length === 0)
    return {
      cause: `${quote(baseRef)} has none of this pull request's changes any more.`,
      remedy: nothingToDo("there is nothing to revert"),
    };

  if (isKept) return undefined;
  const failure = await s.authoring.publishSigned(commit, title, `${s.rules.locks.ledger_ref}-revert`, branch);
  return failure === undefined ? undefined : byHand(`The revert could not be pushed: ${quote(failure)}.`);
}
