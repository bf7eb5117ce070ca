// Merges and pushes that were made in `after-merge` mode are applied by their branch, whatever the mode is by now.
import type { Config } from "../../../domain/config/schema.js";
import { hasUnfinishedMerges, mergesInto } from "../../../domain/ledger/branches.js";
import { ofKind } from "../../../domain/ledger/change.js";
import { holderFor } from "../../../domain/ledger/holder.js";
import { locksOf, waiterOf } from "../../../domain/ledger/locks.js";
import type { Backlog } from "../../../domain/rules/branch-range.js";
import { UserError } from "../../../domain/user-error.js";
import type { Ports, SyncPorts } from "../../ports.js";
import { readConfig } from "../../stacks/read-config.js";
import { reconcile } from "../../sync/reconcile.js";

type ModePorts = Ports<"defaultBranch" | "ledger" | "rules" | "workspace">;

/** The mode that was in force at a commit. Only a commit of the default branch with a sound configuration tells. */
async function modeAt(
  s: Ports<"defaultBranch" | "workspace">,
  branch: string,
  commit: string,
): Promise<Config["mode"] | undefined> {
  if (branch !== s.defaultBranch || !(await s.workspace.fetchCommits(commit))) return undefined;
  try {
    return (await readConfig(s.workspace.git, commit)).mode;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Whether whatever was pushed on top of this commit is the branch's to apply. */
export const appliesPushesAfter = async (
  s: Ports<"defaultBranch" | "rules" | "workspace">,
  branch: string,
  commit: string,
): Promise<boolean> => s.rules.mode === "after-merge" || (await modeAt(s, branch, commit)) === "after-merge";

/** Whether a branch applies its merges, or has yet to finish those from when it did. */
export async function appliesMerges(s: ModePorts, branch: string): Promise<boolean> {
  if (s.rules.mode === "after-merge") return true;
  const ledger = await s.ledger.current();
  const at = ledger.branches[branch]?.at;
  return hasUnfinishedMerges(ledger, branch) || (at !== undefined && (await appliesPushesAfter(s, branch, at)));
}

/** Leaves out the commits from before a return to `after-merge`, which pull requests and trains have dealt with. */
export async function sinceModeBegan(s: ModePorts, backlog: Backlog): Promise<Backlog> {
  const { branch, from, commits } = backlog;
  const wasOtherMode = async (commit: string) => ((await modeAt(s, branch, commit)) ?? "after-merge") !== "after-merge";
  if (s.rules.mode !== "after-merge" || commits.length < 2 || !(await wasOtherMode(from))) return backlog;

  const waiting = mergesInto(await s.ledger.current(), branch, "waiting").map(([, { merge }]) => merge?.commit);
  for (const [index, commit] of [...commits.slice(0, -1).entries()].reverse()) {
    if (!(await wasOtherMode(commit))) continue;
    const skipsMerge = commits.slice(0, index + 1).some((skipped) => waiting.includes(skipped));
    return skipsMerge ? backlog : { ...backlog, from: commit, commits: commits.slice(index + 1) };
  }
  return backlog;
}

/**
 * In the other modes a pull request needs a stack's lock to repair it. So merges that wait for a person keep only their
 * dirty stacks there.
 */
export async function releaseLeftovers(s: SyncPorts, branch: string): Promise<void> {
  const holder = holderFor("branch", branch);
  const ledger = await s.ledger.current();
  const waitsForPerson = ofKind(ledger.changes[holder], "branch")?.outstanding && !waiterOf(ledger, holder);
  const stacks = locksOf(ledger, holder).flatMap(([, { stack, dirty }]) => (dirty ? [] : stack));
  if (s.rules.mode === "after-merge" || !waitsForPerson || stacks.length === 0) return;
  await s.ledger.commit({ kind: "unlocked", holder, stacks });
  await reconcile(s, holder);
}
