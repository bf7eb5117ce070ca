import { digestOf } from "../digest.js";
import type { Refusal } from "../ledger/refusal.js";

/** Merges equal refusals into one that names all their stacks. */
export function mergeRefusals(refusals: Refusal[]): Refusal[] {
  const merged = new Map<string, Refusal>();
  for (const refusal of refusals) {
    const freeze = refusal.kind === "frozen" ? { ...refusal.freeze, stacks: undefined } : undefined;
    const id = digestOf({ ...refusal, stacks: undefined, freeze });
    const known = merged.get(id);
    if (known?.kind === "frozen" && refusal.kind === "frozen" && known.freeze.stacks) {
      merged.set(id, {
        ...known,
        freeze: { ...known.freeze, stacks: { ...known.freeze.stacks, ...refusal.freeze.stacks } },
      });
      continue;
    }
    const both = known && "stacks" in known && "stacks" in refusal;
    merged.set(id, both ? { ...refusal, stacks: [...new Set([...known.stacks, ...refusal.stacks])] } : refusal);
  }
  return [...merged.values()];
}

/** As many differences as a message lists. */
export const DIFFERENCES_LISTED = 8;

/**
 * Refusals as the ledger keeps them. Its history is permanent, so they are few and short, and of a problem only
 * planlock's own first line is kept, and none of a program's output below that.
 */
export const forTheLedger = (refusals: Refusal[], scrub: (text: string) => string): Refusal[] =>
  refusals.slice(0, 20).map((refusal): Refusal => {
    if (refusal.kind === "problem") {
      const cause = scrub(refusal.problem.cause.split("\n", 1).join()).slice(0, 3000);
      return { ...refusal, problem: { ...refusal.problem, cause } };
    }
    if ("paths" in refusal) return { ...refusal, paths: refusal.paths.slice(0, 100).map(scrub) };
    if (refusal.kind === "member-unmerged" || refusal.kind === "applied-unmerged")
      return { ...refusal, why: scrub(refusal.why).slice(0, 3000) };
    if (refusal.kind !== "differs") return refusal;
    const differences = refusal.differences
      .slice(0, DIFFERENCES_LISTED)
      .map((each) => ("address" in each ? { ...each, address: scrub(each.address).slice(0, 300) } : each));
    const more = (refusal.more ?? 0) + refusal.differences.length - differences.length;
    return { ...refusal, differences, more: more || undefined };
  });
