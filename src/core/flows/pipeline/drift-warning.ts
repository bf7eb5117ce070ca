import { marksOf } from "../../domain/ledger/drift.js";
import { driftHolder } from "../../domain/ledger/holder.js";
import type { StackResult } from "../../domain/plan/results.js";
import { names } from "../../domain/text/quoting.js";
import type { Ports } from "../ports.js";
import { issueOf } from "../sync/threads.js";
import type { ResolvedChange } from "./resolved.js";

/** The warning for a pull request whose plan would revert drift that a check has reported. */
export async function undoneDrift(
  s: Ports<"issues" | "ledger" | "token">,
  { baseRef, details }: ResolvedChange,
  stack: string,
  { drift }: StackResult,
): Promise<string[]> {
  if (!drift || details.kind !== "pull-request") return [];
  const holder = driftHolder(baseRef, stack);
  const known = new Set((await s.ledger.current()).drift?.[holder]?.found?.marks);
  const undone = drift.objects.filter((object) =>
    marksOf({ objects: [object], causes: [] }).some((mark) => known.has(mark)),
  );
  if (undone.length === 0) return [];

  const issue = s.token.readsIssues ? await issueOf(s, holder) : undefined;
  const where = issue?.open ? `, which #${issue.number} reports` : "";
  return [`This plan would undo the drift in ${names(undone.map(({ address }) => address))}${where}.`];
}
