import type { PullRequest } from "../../adapters/github/pulls.js";
import { pullAt } from "../../domain/ledger/change.js";
import { goneAt } from "../../domain/ledger/forgetting.js";
import { holderOf, sandboxHolder } from "../../domain/ledger/holder.js";
import { Ledger } from "../../domain/ledger/state.js";
import type { Ports } from "../ports.js";

/**
 * A pull request as GitHub has it. One that is hidden counts as closed, unless it is known to be merged, and the rest is
 * as the ledger last saw it. Its dirty stacks stay locked, as after any close.
 */
export async function pullOrHidden(
  s: Ports<"defaultBranch" | "defaultCommit" | "now" | "pulls">,
  number: number,
  ledger?: Ledger,
): Promise<PullRequest> {
  const pull = await s.pulls.find(number);
  if (pull) return pull;
  const known = ledger && pullAt(ledger, holderOf(number));
  const seen = known ?? ledger?.changes[sandboxHolder(number)];
  const { head = s.defaultCommit, baseRef = s.defaultBranch, headRef = baseRef, version = 0 } = seen ?? {};
  // A later time would make a close that the ledger has dealt with a new one.
  const closedAt = known ? known.closedAt : ledger && goneAt(ledger, holderOf(number));
  return {
    ...{ number, head, headRef, baseRef, version, state: known?.state === "merged" ? "merged" : "closed" },
    ...{ author: known?.author ?? "ghost", byBot: false, draft: false, fork: false, awaited: [] },
    ...{ closedAt: closedAt ?? s.now(), mergeCommit: known?.merge?.commit, mergedBy: known?.merge?.by },
  };
}
