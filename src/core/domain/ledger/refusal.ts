import type { Scope } from "./change.js";
import type { Holder } from "./holder.js";
import type { StackStatus } from "./stack-status.js";
import type { Override } from "./state.js";

/** Every reason for which the ledger declines an event. */
export type LedgerRefusal =
  | { kind: "closed" }
  | { kind: "draft" }
  | { kind: "other-scope"; scope: Scope }
  // Races
  | { kind: "superseded" }
  | { kind: "moved" }
  | { kind: "lock-lost"; stack: string }
  // Applying
  | { kind: "frozen"; freeze: Override }
  | { kind: "not-queued" }
  | { kind: "under-way" }
  | { kind: "needs-plan-id" }
  | { kind: "not-ready"; stack: string; status: StackStatus }
  | { kind: "state-shared"; stack: string; other: string }
  // Locks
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
