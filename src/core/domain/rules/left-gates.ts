import { ofKind, type Change } from "../ledger/change.js";
import type { Holder } from "../ledger/holder.js";
import type { Ledger } from "../ledger/state.js";
import { gateSetterFor } from "../ledger/twins.js";

type Place = Pick<Change, "baseRef" | "head">;

/**
 * The gates that the ledger stops following when it records a change at this head and base. They are shut first, since
 * each would be green the moment the pull request returns to it.
 */
export function gatesLeftBy(ledger: Ledger, now: Place & { holder: Holder }): (Place & { description: string })[] {
  const known = ledger.changes[now.holder];
  if (!known) return [];
  const { head, baseRef } = known;
  const left = [];
  if (baseRef !== now.baseRef)
    left.push({ head: now.head, baseRef, description: "The pull request now targets another branch." });
  // Any other pull request's return starts a run that can write.
  if (head !== now.head && ofKind(known, "pull-request")?.fork)
    left.push({ head, baseRef, description: "The fork has moved on from this commit." });
  return left.filter((place) => !gateSetterFor(ledger, now.holder, place));
}
