// A team may have a workflow for each branch that it deploys. A comment starts them all, so a scope has to know which
// branches are another's.
import type { KnownScope } from "./scopes.js";
import { ownScope } from "./seats.js";
import type { Ledger } from "./state.js";

/** One part of a pattern in a GitHub branch filter, and the `?` or `+` that repeats it. */
const PART = /(\*\*|\[\w[\w-]*\]|\\?.)([?+]?)/gs;

const escaped = (text: string) => text.replace(/\W/g, "\\$&");

function sourceOf(part: string): string {
  if (part.startsWith("*")) return part === "**" ? ".*" : "[^/]*";
  if (!/^\[.+\]$/.test(part)) return escaped(part.slice(-1));
  // A range that runs backwards has no characters.
  return part.replace(/(\w)-(\w)/g, (range, from: string, to: string) => (from <= to ? range : ""));
}

const matches = (pattern: string, branch: string): boolean =>
  new RegExp(`^${pattern.replace(PART, (_, part: string, repeat: string) => `(?:${sourceOf(part)})${repeat}`)}$`).test(
    branch,
  );

/** As on GitHub, the last pattern that matches decides. */
export const passesFilter = (patterns: string[], branch: string): boolean =>
  patterns.findLast((pattern) => matches(pattern.replace(/^!/, ""), branch))?.startsWith("!") === false;

const admits = ({ branches }: KnownScope, branch: string): boolean =>
  branches?.some((filter) => passesFilter(filter, branch)) ?? true;

/** Whether a scope's filters name only branches that nothing is deployed from, such as one that has been renamed. */
export const takesNoBranch = ({ branches }: KnownScope, isDestination: (branch: string) => boolean): boolean =>
  branches?.flat().every((name) => name.startsWith("!") || !(/[*?+[\\]/.test(name) || isDestination(name))) ?? false;

/**
 * Whether a scope's workflow filters a branch out, and another's takes it. With no other, its stacks still need a plan.
 * So do those of a scope that takes no branch, unless the other has its directory.
 */
export function leavesBranch({ scopes = [] }: Ledger, scope: KnownScope | undefined, branch: string): boolean {
  if (!scope || admits(scope, branch)) return false;
  return scopes
    .filter((other) => other.deployed && !other.removed && admits(other, branch))
    .some((other) => !scope.takesNoBranch || other.workingDirectory === scope.workingDirectory);
}

/** The same for this run's scope. */
export const isAnothersBranch = (ledger: Ledger, branch: string): boolean =>
  leavesBranch(ledger, ownScope(ledger), branch);

/** Whether this run's inputs choose states or values, and its workflow's filter says that they are for other branches. */
export function hasInputsOfOtherBranch(ledger: Ledger, branch: string): boolean {
  const own = ownScope(ledger);
  if (!own || own.id !== ledger.seat?.id || admits(own, branch)) return false;
  return own.workspace !== undefined || own.varFiles.length + own.backendMarks.length > 0;
}
