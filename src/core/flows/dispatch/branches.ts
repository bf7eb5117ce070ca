import { isDestination } from "../../domain/config/branches.js";
import { holderFor } from "../../domain/ledger/holder.js";
import type { Outcome } from "../../domain/rules/outcome.js";
import { deliver } from "../changes/branch/apply-merges.js";
import type { Push } from "../changes/branch/resolve.js";
import { runTrains } from "../changes/train/train.js";
import type { Services } from "../ports.js";

/** What a push leaves to apply. Undefined if nothing. */
export async function afterPush(s: Services, branch: string, push: Push): Promise<Outcome | undefined> {
  if (!isDestination(s.rules, branch, s.defaultBranch)) return undefined;
  if (s.rules.mode === "after-merge") return deliver(s, branch, push);
  // It may be the merge by hand that a stopped train asked for.
  const stopped = s.rules.mode === "train" && (await s.books.current()).pulls[holderFor("train", branch)]?.outstanding;
  return stopped ? runTrains(s, branch) : undefined;
}

/** What a wake-up asks for, since it names no branch. */
export async function serveBranches(s: Services): Promise<Outcome> {
  const branches = new Set([s.defaultBranch, ...Object.keys((await s.books.current()).branches)]);
  const outcomes: Outcome[] = [];
  for (const branch of branches) {
    if (isDestination(s.rules, branch, s.defaultBranch))
      outcomes.push(await (s.rules.mode === "train" ? runTrains : deliver)(s, branch));
  }
  const telling = outcomes.find(
    (outcome) => !("result" in outcome) || !["no-changes", "done"].includes(outcome.result),
  );
  return telling ?? outcomes[0] ?? { result: "ignored", summary: "No branch has anything to apply." };
}
