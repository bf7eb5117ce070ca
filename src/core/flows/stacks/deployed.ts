import { isDestination } from "../../domain/config/branches.js";
import { isAnothersBranch } from "../../domain/ledger/scope-branches.js";
import type { Ledger } from "../../domain/ledger/state.js";
import type { Ports } from "../ports.js";

/** Whether this run's scope applies what is merged into a branch. */
export const deploysFrom = (s: Ports<"defaultBranch" | "rules">, ledger: Ledger, branch: string): boolean =>
  isDestination(s.rules, branch, s.defaultBranch) && !isAnothersBranch(ledger, branch);

/** The branch that a command is for if it names none: the default branch, unless this scope deploys only another. */
export const deployedBranch = (s: Ports<"defaultBranch" | "rules">, ledger: Ledger): string =>
  [s.defaultBranch, ...s.rules.destination_branches.map(({ branch }) => branch)].find(
    (branch) => !branch.includes("*") && deploysFrom(s, ledger, branch),
  ) ?? s.defaultBranch;
