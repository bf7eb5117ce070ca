// Finds the pull requests of which no event has reached the ledger.
import { readFirstAt } from "../../adapters/git/trees.js";
import type { PullRequest } from "../../adapters/github/pulls.js";
import { hasSeenClose } from "../../domain/ledger/forgetting.js";
import { holderOf, type Holder } from "../../domain/ledger/holder.js";
import { markerTagOf } from "../../domain/ledger/seats.js";
import { gateName } from "../../domain/rules/gate.js";
import type { LayoutPorts, Ports } from "../ports.js";
import { LOOKS_BACK } from "../stacks/force-pushes.js";
import { promisesApply } from "../stacks/notes.js";
import { deploysFrom } from "../stacks/deployed.js";
import { closePull } from "../sync/close.js";
import { unrecorded, withGreenGate, type OpenPull } from "../sync/forgotten-gates.js";

/** The open pull requests that a run should have recorded, oldest first. */
export async function unheardPulls(
  s: Ports<"checks" | "defaultBranch" | "ledger" | "now" | "rules">,
  open: OpenPull[],
): Promise<Holder[]> {
  const unheard = await unrecorded(s, open);
  // A fork's pull request waits for a writer's command.
  const isDue = ({ fork, version }: OpenPull) => !fork && version > s.now() - LOOKS_BACK;
  // However old it is, a green gate is from a lost ledger, and nothing would take it back.
  const green = await withGreenGate(
    s,
    unheard.filter((pull) => !isDue(pull)),
  );
  return unheard.flatMap((pull) => (isDue(pull) || green.includes(holderOf(pull.number)) ? holderOf(pull.number) : []));
}

/** Records the merges that no run has, as their close events would have. */
export async function recordUnheardMerges(
  s: LayoutPorts & Ports<"checks" | "comments" | "defaultBranch" | "now" | "pulls" | "runs">,
): Promise<void> {
  for (const { number, baseRef, closedAt } of await s.pulls.listMerged(s.now() - LOOKS_BACK)) {
    const [ledger, holder] = [await s.ledger.current(), holderOf(number)];
    if (ledger.changes[holder] || hasSeenClose(ledger, holder, closedAt)) continue;
    if (!deploysFrom(s, ledger, baseRef)) continue;
    const pull = await s.pulls.get(number);
    // A green gate shows that an earlier ledger, which has been lost or replaced since, knew the pull request.
    if (!(await s.checks.hasPassed(gateName(baseRef, s.defaultBranch), pull.head))) {
      if (!(await predatesWorkflow(s, pull))) await closePull(s, pull);
    } else if (promisesApply(await s.comments.planShown(number, markerTagOf(ledger))))
      await closePull(s, pull, { isPassedOver: await isPassedOver(s, pull) });
  }
}

/** Whether this ledger began to follow the branch only after the merge, so that no apply of the branch will include it. */
async function isPassedOver(s: Ports<"ledger" | "workspace">, { baseRef, mergeCommit }: PullRequest): Promise<boolean> {
  const at = (await s.ledger.current()).branches[baseRef]?.at;
  if (at === undefined || mergeCommit === undefined) return false;
  return !(await s.workspace.fetchCommits(at, mergeCommit)) || s.workspace.contains(at, mergeCommit);
}

/** Whether the pull request was merged before this job's workflow was added. */
async function predatesWorkflow(
  { workspace, runs, defaultCommit }: Ports<"defaultCommit" | "runs" | "workspace">,
  { mergeCommit }: PullRequest,
): Promise<boolean> {
  if (mergeCommit === undefined || !(await workspace.fetchCommits(mergeCommit))) return false;
  const has = async (commit: string) =>
    (await readFirstAt(workspace.git, commit, [`.github/workflows/${runs.workflow}`])) !== undefined;
  return (await has(defaultCommit)) && !(await has(mergeCommit));
}
