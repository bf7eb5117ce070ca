import { digestOf } from "../digest.js";
import type { LedgerRefusal } from "../ledger/refusal.js";
import type { PullView, Wait } from "../ledger/view.js";
import type { Difference } from "../plan/fingerprint.js";
import type { Problem } from "../problem.js";
import type { Permission, Role } from "./access.js";

/** Why an approval was not counted. */
export interface Discounted {
  login: string;
  why: "author" | "pusher" | "early";
}

/** A requirement that `count` of the people in `from` approve. */
export interface Quorum {
  count: number;
  /** Empty for any writer. */
  from: string[];
  because?: { kind: "destroys"; count: number } | { kind: "owns"; file: string };
}

/** Every reason for which planlock declines to do what it was asked. */
export type Refusal =
  | LedgerRefusal
  // Who asks, and where
  | { kind: "fork" }
  | { kind: "no-access"; actor: string; needs: Role }
  | { kind: "not-permitted"; actor: string; permission: Permission; stacks: string[]; allowed: string[] }
  | { kind: "unmatched"; stacks: string[]; section: string }
  | { kind: "unreadable-team"; team: string }
  | { kind: "problem"; problem: Problem }
  | { kind: "busy"; run: number }
  // Applying
  | { kind: "changes-requested"; by: string[] }
  | { kind: "review-required" }
  | { kind: "needs-approval"; stacks: string[]; quorum: Quorum; have: number; discounted: Discounted[] }
  | { kind: "reviews-awaited"; from: string[] }
  | { kind: "checks"; failed: string[]; pending: string[] }
  | { kind: "no-codeowners" }
  | { kind: "promotion-unmatched"; stacks: string[] }
  /** The rules from before the change, at `commit`, cannot be read, or one of them matches nothing. */
  | { kind: "earlier-rules"; stacks: string[]; commit: string; why: "lost" | "unmatched" }
  | { kind: "differs"; stack: string; differences: Difference[] }
  | { kind: "shown-later"; stacks: string[] }
  | { kind: "unreviewed"; stacks: string[] }
  | { kind: "applies-on-merge"; mode: "after-merge" | "train" }
  | { kind: "no-train" }
  | { kind: "needs-no-train" }
  | { kind: "gate-shut"; view: PullView }
  | { kind: "nothing-to-roll-back" }
  | { kind: "no-sandbox"; stacks: string[] }
  | { kind: "nothing-to-apply" }
  | { kind: "waiting"; wait: Wait };

/** Merges equal refusals into one that names all their stacks. */
export function mergeRefusals(refusals: Refusal[]): Refusal[] {
  const merged = new Map<string, Refusal>();
  for (const refusal of refusals) {
    const id = digestOf({ ...refusal, stacks: undefined });
    const known = merged.get(id);
    const both = known && "stacks" in known && "stacks" in refusal;
    merged.set(id, both ? { ...refusal, stacks: [...new Set([...known.stacks, ...refusal.stacks])] } : refusal);
  }
  return [...merged.values()];
}
