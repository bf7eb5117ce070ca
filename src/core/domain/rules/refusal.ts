import { digestOf } from "../digest.js";
import type { Scope } from "../ledger/change.js";
import type { Holder } from "../ledger/holder.js";
import type { StackStatus } from "../ledger/stack-status.js";
import type { Override } from "../ledger/state.js";
import type { Wait } from "../ledger/view.js";
import type { Problem } from "../problem.js";
import type { Permission, Role } from "./access.js";

/** Why an approval was not counted. */
export interface Discounted {
  login: string;
  why: "author" | "pusher" | "early";
}

/** That so many people, out of these, approve. */
export interface Quorum {
  count: number;
  /** Empty for any writer. */
  from: string[];
  because?: { kind: "destroys"; count: number } | { kind: "owns"; file: string };
}

/** Every reason for which planlock declines to do what it was asked. */
export type Refusal =
  // Who asks, and where
  | { kind: "fork" }
  | { kind: "no-access"; actor: string; needs: Role }
  | { kind: "not-permitted"; actor: string; permission: Permission; stacks: string[]; allowed: string[] }
  | { kind: "unmatched"; stacks: string[]; section: string }
  | { kind: "unreadable-team"; team: string }
  | { kind: "closed" }
  | { kind: "draft" }
  | { kind: "other-scope"; scope: Scope }
  | { kind: "problem"; problem: Problem }
  // Races
  | { kind: "superseded" }
  | { kind: "moved" }
  | { kind: "busy"; run: number }
  | { kind: "lock-lost"; stack: string }
  // Applying
  | { kind: "frozen"; freeze: Override }
  | { kind: "changes-requested"; by: string[] }
  | { kind: "review-required" }
  | { kind: "needs-approval"; stacks: string[]; quorum: Quorum; have: number; discounted: Discounted[] }
  | { kind: "reviews-awaited"; from: string[] }
  | { kind: "checks"; failed: string[]; pending: string[] }
  | { kind: "no-codeowners" }
  | { kind: "differs"; stack: string; differences: string[] }
  | { kind: "shown-later"; stacks: string[] }
  | { kind: "unreviewed"; stacks: string[] }
  | { kind: "applies-on-merge"; mode: "after-merge" | "train" }
  | { kind: "no-train" }
  | { kind: "not-queued" }
  | { kind: "under-way" }
  | { kind: "nothing-to-roll-back" }
  | { kind: "no-sandbox"; stacks: string[] }
  | { kind: "needs-plan-id" }
  | { kind: "not-ready"; stack: string; status: StackStatus }
  | { kind: "nothing-to-apply" }
  | { kind: "state-shared"; stack: string; other: string }
  // Locks
  | { kind: "waiting"; wait: Wait }
  | { kind: "cycle"; holders: Holder[] }
  | { kind: "dirty"; stacks: string[]; open: boolean }
  | { kind: "live-claim"; stack: string; run: number }
  | { kind: "nothing-held" }
  | { kind: "taken"; stack: string; holder: Holder }
  | { kind: "in-use"; stack: string; holder: Holder }
  | { kind: "other-base"; stack: string; baseRef: string }
  | { kind: "not-deleted"; stack: string }
  | { kind: "not-frozen" }
  | { kind: "ledger-exists" };

/** Says each thing once, for all the stacks that it holds for. */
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
