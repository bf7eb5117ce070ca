import { marksOf } from "../../domain/ledger/drift.js";
import { driftHolder, pullOf } from "../../domain/ledger/holder.js";
import type { StackResult } from "../../domain/plan/results.js";
import { names } from "../../domain/text/prose.js";
import type { Services } from "../ports.js";
import { issueOf } from "../sync/threads.js";
import type { ResolvedChange } from "./resolved.js";

/** What to tell a pull request whose plan would put back drift that a check has reported. */
export async function undoneDrift(
  s: Services,
  { holder, survey }: ResolvedChange,
  stack: string,
  { drift }: StackResult,
): Promise<string[]> {
  if (!drift || pullOf(holder) === undefined) return [];
  const keeper = driftHolder(survey.baseRef, stack);
  const known = new Set((await s.books.current()).drift?.[keeper]?.found?.marks);
  const undone = drift.objects.filter((object) =>
    marksOf({ objects: [object], causes: [] }).some((mark) => known.has(mark)),
  );
  if (undone.length === 0) return [];

  const issue = await issueOf(s, keeper);
  const where = issue?.open ? `, which #${issue.number} reports` : "";
  return [`This plan would undo the drift in ${names(undone.map(({ address }) => address))}${where}.`];
}
