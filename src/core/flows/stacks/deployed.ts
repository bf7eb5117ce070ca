import { isDestination } from "../../domain/config/branches.js";
import { isAnothersBranch } from "../../domain/ledger/scope-branches.js";
import type { Ledger } from "../../domain/ledger/state.js";
import type { Ports } from "../ports.js";

/** Whether this run's scope applies what is merged into a branch. */
export const deploysFrom = (s: Ports<"defaultBranch" | "rules">, ledger: Ledger, branch: string): boolean =>
  isDestination(s.rules, branch, s.defaultBranch) && !isAnothersBranch(ledger, branch);
