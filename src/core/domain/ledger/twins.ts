// A gate is a status of a commit, so pull requests with one head and one base share it. Only one of them sets it.
import { pullAt, pullsIn, type Change, type PullRequestChange } from "./change.js";
import { numberOf, type Holder } from "./holder.js";
import { splitTag } from "./scopes.js";
import type { Ledger } from "./state.js";

/** Each scope's record of each pull request, under the pull request's plain name. */
const inAnyScope = ({ changes, seat }: Ledger): [Holder, PullRequestChange][] =>
  Object.entries({ ...seat?.elsewhere.changes, ...changes }).flatMap(([name, change]) =>
    change.kind === "pull-request" ? [[splitTag(name).name, change]] : [],
  );

/** Whether a pull request has a lock or a place in a train's line, in any scope. */
const isUnderWay = (ledger: Ledger, holder: Holder): boolean =>
  Object.values(ledger.locks).some((lock) => splitTag(lock.holder).name === holder) ||
  inAnyScope(ledger).some(([name, { trainEntry }]) => name === holder && trainEntry);

/** The open pull request that sets this one's gate instead: one that is under way, or else the oldest that is not blocked. */
export function gateSetterFor(
  ledger: Ledger,
  holder: Holder,
  { head, baseRef }: Pick<Change, "baseRef" | "head">,
): Holder | undefined {
  // Another scope's view only informs this scope's gate.
  if (splitTag(holder).tag) return undefined;
  const isTwin = (change: Change) => change.state === "open" && change.head === head && change.baseRef === baseRef;
  // A fork's commits are proposed again from a branch, and that pull request may never start this scope's workflow.
  const adopted = inAnyScope(ledger).find(([, pull]) => isTwin(pull) && !pull.fork);
  if (adopted && pullAt(ledger, holder)?.fork) return adopted[0];

  const open = pullsIn(ledger)
    .filter(([, pull]) => isTwin(pull) && !(adopted && pull.fork))
    .sort(([a], [b]) => numberOf(a) - numberOf(b));
  if (open.every(([each]) => each === holder)) return undefined;
  const [setter] =
    open.find(([each]) => isUnderWay(ledger, each)) ?? open.find(([, { problem }]) => !problem) ?? open[0] ?? [];
  return setter === holder ? undefined : setter;
}
