// A merge is applied by itself only if no later commit may have undone any part of its plans.
import { changedPaths, listTree } from "../../../adapters/git/trees.js";
import { sharedWithLater, type CommitRange } from "../../../domain/rules/branch-range.js";
import type { Ports } from "../../ports.js";

/** A plan also has whatever was pushed earlier and never applied, so a stack's files count from its last apply. */
export async function mayBeUndone(s: Ports<"ledger" | "workspace">, range: CommitRange): Promise<boolean> {
  const { git } = s.workspace;
  const later = new Set(await changedPaths(git, range.to, range.tip));
  const isEditedLater = (paths: string[]) => paths.some((path) => later.has(path));
  if (isEditedLater(await changedPaths(git, range.from, range.to))) return true;

  const ledger = await s.ledger.current();
  for (const { key, plan } of sharedWithLater(ledger, range)) {
    const { lastGood } = ledger.states[key] ?? {};
    if (lastGood && (await s.workspace.fetchCommits(lastGood))) {
      if (isEditedLater(await changedPaths(git, lastGood, range.to))) return true;
      continue;
    }
    // Any file may be unapplied, and a new one may bring back what the plan destroys.
    if (plan?.counts?.delete || isEditedLater([...(await listTree(git, range.to)).keys()])) return true;
  }
  return false;
}
