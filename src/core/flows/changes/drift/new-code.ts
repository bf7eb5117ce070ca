// Code that is on a branch and was never applied. A drift issue's plan may apply it, so it must be reviewed as a change.
import { historyOf } from "../../../adapters/git/trees.js";
import type { Found } from "../../../domain/ledger/drift-state.js";
import { codeStatusOf } from "../../../domain/ledger/stats.js";
import { arrivalsOf, type Arrival } from "../../../domain/rules/arrivals.js";
import { bringsNewCode } from "../../../domain/rules/drift-apply.js";
import { needsOverride } from "../../../domain/rules/permissions.js";
import type { Stack } from "../../../domain/stacks/stack.js";
import { requirementsFor } from "../../pipeline/evidence.js";
import type { LayoutPorts, Ports } from "../../ports.js";
import { underEarlierRules } from "../../stacks/earlier-rules.js";
import { changesIn } from "../../stacks/history.js";
import { refsOf } from "../../stacks/layouts.js";
import { resultAt } from "../../sync/reports.js";
import type { OnIssue } from "./recheck.js";

export interface NewCode {
  /** The issue's stack, held to the rules from before each arrival too. */
  stack: Stack;
  arrivals: Arrival[];
  /** GitHub has yet to list who pushed some of the code. */
  lagging: boolean;
}

/** Undefined where the plan only puts drift back. With no record of what was applied, all of the stack's history is new. */
export async function newCodeIn(
  s: LayoutPorts & Ports<"artifacts" | "defaultBranch" | "repository">,
  on: OnIssue,
  found: Found,
): Promise<NewCode | undefined> {
  const [{ ledger }, target] = [on.deployed, on.target];
  const needsReport = !found.refreshOnly && codeStatusOf(ledger, target) === "unrecorded";
  const result = needsReport ? await resultAt(s, found.report) : undefined;
  return bringsNewCode(ledger, target, found.refreshOnly, result ?? {}) ? codeSinceMatch(s, on) : undefined;
}

/** The code that has reached a stack since its state was last known to match. */
export async function codeSinceMatch(
  s: LayoutPorts & Ports<"defaultBranch" | "repository">,
  { deployed: { ledger, branch, tree }, target }: OnIssue,
): Promise<NewCode> {
  const [refs, { name }] = [refsOf(s, branch), target.stack];
  const good = ledger.stats?.[target.key]?.matched?.commit ?? ledger.states[target.key]?.lastGood;
  const steps = await historyOf(
    s.workspace.git,
    good && (await s.workspace.fetchCommits(good)) ? good : undefined,
    tree.commit,
  );
  const moves = await s.repository.movesSince(branch, good);
  const changing = await changesIn(s, refs, steps, tree);
  const { arrivals: added, lagging } = arrivalsOf(steps, changing(target.stack), moves);
  // A force-push can change a stack by taking commits away.
  const arrivals = [...new Set([...added, ...moves.filter(({ forced }) => forced && good)])];

  const commits = arrivals.flatMap(({ before }) => before ?? []);
  const { layout } = await underEarlierRules(s, refs, tree, new Map([[name, commits]]));
  return { stack: layout.stacks.find((stack) => stack.name === name) ?? target.stack, arrivals, lagging };
}

/** Whether the rules from before the plan's new code cannot be met, so that only breaking glass applies it. */
export async function needsOverrideOn(
  s: LayoutPorts & Ports<"artifacts" | "defaultBranch" | "repository">,
  on: OnIssue,
  found: Found,
): Promise<boolean> {
  const stack = (await newCodeIn(s, on, found))?.stack;
  if (!stack?.earlierRules?.length) return false;
  const stacks = new Map([[stack.name, { ...on.target, stack }]]);
  const changedIn = () => [...(on.target.tree.layout.files.get(stack.name) ?? [])];
  return needsOverride(stack, (await requirementsFor(s, { stacks, changedIn }))(stack, {}));
}

/** Who wrote, pushed or merged the code. Their approval does not count. */
export async function authorsOfNewCode(
  s: Ports<"pulls" | "repository">,
  branch: string,
  { arrivals }: NewCode,
): Promise<string[]> {
  if (arrivals.length === 0) return [];
  const authors = arrivals.flatMap(({ by }) => by ?? []);
  const since = Math.min(...arrivals.map(({ at = 0 }) => at));
  const commits = arrivals.map(({ after }) => after);
  for (const { author, headRef, head } of await s.pulls.mergedAs(branch, commits, since))
    authors.push(author, (await s.repository.pushOf(headRef, head))?.by ?? author);
  return [...new Set(authors)];
}
