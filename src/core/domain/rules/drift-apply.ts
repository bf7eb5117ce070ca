// Whether the plan on a drift issue only puts drift back, or would also apply code for the first time.
import type { AffectedStack } from "../ledger/stack-record.js";
import type { Ledger } from "../ledger/state.js";
import { codeStatusOf } from "../ledger/stats.js";
import type { StackResult } from "../plan/results.js";

type Inputs = Pick<AffectedStack, "key" | "inputs">;

/** Without a record of what the state matches, the code is new unless the plan reverts drift and does nothing else. */
export function bringsNewCode(
  ledger: Ledger,
  stack: Inputs,
  refreshOnly: boolean,
  { drift, report }: Pick<StackResult, "drift" | "report">,
): boolean {
  if (refreshOnly) return false;
  const code = codeStatusOf(ledger, stack);
  if (code !== "unrecorded") return code === "changed";
  const putBack = drift?.objects.filter(({ isEdited }) => !isEdited);
  return !putBack || putBack.length !== report?.summary.changes.length;
}

/** The earlier environments of a promotion that are not known to have their code. */
export const environmentsBehind = (ledger: Ledger, earlier: (Inputs & { name: string })[]): string[] =>
  earlier.flatMap((stack) => (codeStatusOf(ledger, stack) === "applied" ? [] : stack.name));
