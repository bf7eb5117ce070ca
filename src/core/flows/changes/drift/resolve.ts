import { dirname } from "node:path";
import { changedPaths } from "../../../adapters/git/trees.js";
import { inApplyOrder } from "../../../domain/ledger/affected-stacks.js";
import type { Found } from "../../../domain/ledger/drift-state.js";
import { codeStatusOf } from "../../../domain/ledger/stats.js";
import { bringsNewCode, environmentsBehind } from "../../../domain/rules/drift-apply.js";
import { refusedFor, type Refused } from "../../../domain/rules/outcome.js";
import { names, quote } from "../../../domain/text/prose.js";
import type { ResolvedChange } from "../../pipeline/resolved.js";
import type { Ports } from "../../ports.js";
import { refsOf } from "../../stacks/layouts.js";
import { resultAt } from "../../sync/reports.js";
import type { OnIssue } from "./recheck.js";

const COMMITS_SEARCHED = 100;

/** The change that applies a drift issue's plan: the issue's stack, at its branch's tip. */
export async function resolveDrift(
  s: Ports<"artifacts" | "inputs" | "pulls" | "repository" | "scrubber" | "workspace">,
  on: OnIssue,
  found: Found,
): Promise<ResolvedChange<"drift"> | Refused> {
  const { deployed, target } = on;
  const { holder, inputs, stack, tree } = target;

  const needsReport = !found.refreshOnly && codeStatusOf(deployed.ledger, target) === "unrecorded";
  const isNew = bringsNewCode(
    deployed.ledger,
    target,
    found.refreshOnly,
    (needsReport && (await resultAt(s, found.report))) || {},
  );
  const earlier = deployed.targets.flatMap((each) =>
    stack.promotedFrom.includes(each.stack.name) ? { ...each, name: each.stack.name } : [],
  );
  const behind = isNew ? environmentsBehind(deployed.ledger, earlier) : [];
  if (behind.length > 0) {
    return refusedFor({
      cause: `This plan would give ${quote(stack.name)} code that ${names(behind)} is not known to have.`,
      remedy: "Apply it there first, or let a drift check show that it is up to date.",
    });
  }

  const stacks = new Map([[stack.name, target]]);
  return {
    ...{ ...refsOf(s, deployed.branch), holder, head: tree.commit, base: tree.commit, version: 0, tree, stacks },
    affected: inApplyOrder(stacks, tree.layout.stacks, tree.layout.stacks, () => [inputs]),
    keysInUse: deployed.targets.map(({ key }) => key),
    // No file has changed, so a rule that asks for code owners gets those of the whole stack.
    changedIn: () => [...(tree.layout.files.get(stack.name) ?? [])],
    details: { kind: "drift", authors: isNew ? await authorsOfNewCode(s, on) : [] },
  };
}

/** Who wrote or merged code that the plan would apply for the first time. Their approval does not count. */
async function authorsOfNewCode(
  s: Ports<"pulls" | "repository" | "workspace">,
  { deployed, target }: OnIssue,
): Promise<string[]> {
  const { ledger, branch, tree } = deployed;
  const good = ledger.stats?.[target.key]?.matched?.commit ?? ledger.states[target.key]?.lastGood;
  const from = good && (await s.workspace.fetchCommits(good)) ? good : undefined;
  const files = tree.layout.files.get(target.stack.name);

  const commits: string[] = [];
  for (let commit = tree.commit, left = COMMITS_SEARCHED; commit !== from && left > 0; left--) {
    const parent = await s.workspace.parentOf(commit);
    const changed = parent === commit ? [] : await changedPaths(s.workspace.git, parent, commit);
    const isOwn = (path: string) => files?.has(path) === true || dirname(path) === target.stack.dir;
    if (changed.some(isOwn)) commits.push(commit);
    // With no record of what was applied, only the latest commit that changed the stack counts.
    if (parent === commit || (!from && commits.length > 0)) break;
    commit = parent;
  }
  if (commits.length === 0) return [];
  return [
    ...new Set([...(await s.repository.pushersOf(branch, commits)), ...(await s.pulls.authorsOf(branch, commits))]),
  ];
}
