// After a change of mode, the ledger may begin to follow a branch at a commit that is past a merge it has yet to hear of.
import { pullAt } from "../../../domain/ledger/change.js";
import type { StackRecord } from "../../../domain/ledger/stack-record.js";
import type { CommitRange } from "../../../domain/rules/branch-range.js";
import type { Ports } from "../../ports.js";
import { baseBefore } from "../../sync/merged-stacks.js";

/** The stacks of the merges that come before a range's commits, each with the commit at which its change began. */
export async function stacksOfLateMerges(s: Ports<"ledger" | "workspace">, range: CommitRange): Promise<StackRecord[]> {
  const ledger = await s.ledger.current();
  const records: StackRecord[] = [];
  for (const { merge, head, stacks } of range.merges.flatMap((holder) => pullAt(ledger, holder) ?? [])) {
    if (!merge || !(await isLate(s, range, merge.commit))) continue;
    const from = await baseBefore(s, merge.commit, head);
    records.push(...stacks.map((record) => ({ ...record, from })));
  }
  return records;
}

async function isLate(
  { workspace }: Ports<"workspace">,
  { from, commits }: CommitRange,
  merge: string,
): Promise<boolean> {
  // A force push has dropped the range's start, so no comparison will show what the merge deleted.
  if (!(await workspace.fetchCommits(from))) return workspace.fetchCommits(merge);
  return !commits.includes(merge) && (await workspace.fetchCommits(merge)) && workspace.contains(from, merge);
}
