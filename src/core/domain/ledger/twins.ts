// A gate is a status of a commit, so pull requests with one head and one base share it. Only one of them sets it.
import { pullsIn, type PullRequestChange } from "./change.js";
import { numberOf, type Holder } from "./holder.js";
import { locksOf } from "./locks.js";
import { splitTag } from "./scopes.js";
import type { Ledger } from "./state.js";

/** The open pull request that sets this one's gate instead: the one with a lock or a place in line, or else the oldest. */
export function gateSetterFor(
  ledger: Ledger,
  holder: Holder,
  { head, baseRef }: PullRequestChange,
): Holder | undefined {
  // Another scope's view only informs this scope's gate.
  if (splitTag(holder).tag) return undefined;
  const open = pullsIn(ledger)
    .filter(([, pull]) => pull.state === "open" && pull.head === head && pull.baseRef === baseRef)
    .sort(([a], [b]) => numberOf(a) - numberOf(b));
  const [setter] = open.find(([each, pull]) => pull.trainEntry ?? locksOf(ledger, each).length > 0) ?? open[0] ?? [];
  return setter === holder ? undefined : setter;
}
