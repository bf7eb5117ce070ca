import type { Ledger } from "./state.js";

/** Follows a branch from this commit on, unless the ledger follows it already. */
export const followBranch = (ledger: Ledger, branch: string, at: string): Ledger["branches"][string] =>
  (ledger.branches[branch] ??= { at, first: at });
