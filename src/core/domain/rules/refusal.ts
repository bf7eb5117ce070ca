import type { Standing } from "../ledger/standing.js";
import type { Holder, Override, Problem, Scope } from "../ledger/state.js";
import type { Wait } from "../ledger/view.js";
import type { Role } from "./access.js";

/** Why an approval was not counted. */
export interface Discounted {
  login: string;
  why: "author" | "pusher" | "early";
}

/** Every reason for which planlock declines to do what it was asked. */
export type Refusal =
  // Who asks, and where
  | { kind: "fork" }
  | { kind: "no-access"; actor: string; needs: Role }
  | { kind: "closed" }
  | { kind: "draft" }
  | { kind: "other-scope"; scope: Scope }
  | { kind: "problem"; problem: Problem }
  // Races
  | { kind: "superseded" }
  | { kind: "moved" }
  | { kind: "lock-lost"; stack: string }
  // Applying
  | { kind: "frozen"; freeze: Override }
  | { kind: "changes-requested"; by: string[] }
  | { kind: "review-required" }
  | { kind: "needs-approval"; stacks: string[]; discounted: Discounted[] }
  | { kind: "not-ready"; stack: string; standing: Standing }
  | { kind: "nothing-to-apply" }
  | { kind: "state-shared"; stack: string; other: string }
  // Locks
  | { kind: "waiting"; wait: Wait }
  | { kind: "cycle"; holders: Holder[] }
  | { kind: "dirty"; stacks: string[] }
  | { kind: "live-claim"; stack: string; run: number }
  | { kind: "nothing-held" }
  | { kind: "in-use"; stack: string; holder: Holder }
  | { kind: "other-base"; stack: string; baseRef: string }
  | { kind: "not-deleted"; stack: string }
  | { kind: "not-frozen" }
  | { kind: "ledger-exists" };
