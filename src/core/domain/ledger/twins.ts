// A gate is a status of a commit, so pull requests with one head and one base share it. Only one of them sets it.
import { ofKind, pullsIn, type Change } from "./change.js";
import { numberOf, type Holder } from "./holder.js";
import { splitTag } from "./scopes.js";
import type { Ledger } from "./state.js";

/** Whether a pull request has a lock or a place in a train's line, in any scope. */
function isUnderWay({ locks, changes, seat }: Ledger, holder: Holder): boolean {
  const isIts = (name: string) => splitTag(name).name === holder;
  return (
    Object.values(locks).some((lock) => isIts(lock.holder)) ||
    Object.entries({ ...seat?.elsewhere.changes, ...changes }).some(
      ([name, change]) => isIts(name) && ofKind(change, "pull-request")?.trainEntry,
    )
  );
}

/** The open pull request that sets this one's gate instead: one that is under way, or else the oldest that is not blocked. */
export function gateSetterFor(
  ledger: Ledger,
  holder: Holder,
  { head, baseRef }: Pick<Change, "baseRef" | "head">,
): Holder | undefined {
  // Another scope's view only informs this scope's gate.
  if (splitTag(holder).tag) return undefined;
  const open = pullsIn(ledger)
    .filter(([, pull]) => pull.state === "open" && pull.head === head && pull.baseRef === baseRef)
    .sort(([a], [b]) => numberOf(a) - numberOf(b));
  if (open.every(([each]) => each === holder)) return undefined;
  const [setter] =
    open.find(([each]) => isUnderWay(ledger, each)) ?? open.find(([, { problem }]) => !problem) ?? open[0] ?? [];
  return setter === holder ? undefined : setter;
}
