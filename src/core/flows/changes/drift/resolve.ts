import { dirname } from "node:path/posix";
import { changedPaths } from "../../../adapters/git/trees.js";
import { inApplyOrder } from "../../../domain/ledger/affected-stacks.js";
import type { StackRecord } from "../../../domain/ledger/change.js";
import type { Found } from "../../../domain/ledger/drift-state.js";
import { refused, refusedFor, type Refused } from "../../../domain/rules/outcome.js";
import { names, quote } from "../../../domain/text/prose.js";
import type { ResolvedChange } from "../../pipeline/resolved.js";
import type { Services } from "../../ports.js";
import { scopeOf } from "../../stacks/discover.js";
import { resultAt } from "../../sync/publish.js";
import type { Deployed } from "./plans.js";
import type { OnIssue } from "./recheck.js";

const COMMITS_SEARCHED = 100;

export interface DriftLook {
  change: ResolvedChange;
  affected: StackRecord;
}

/** A drift issue's stack at its branch's tip, in the shape of a change that the apply flows can work on. */
export async function resolveDrift(s: Services, on: OnIssue, found: Found): Promise<DriftLook | Refused> {
  const { deployed, target } = on;
  const { holder, inputs, stack, tree } = target;
  const stacks = new Map([[stack.name, target]]);
  const [affected] = inApplyOrder(stacks, tree.layout.stacks, tree.layout.stacks, () => [inputs]);
  if (!affected) return refused({ kind: "moved" });

  const isNew = await bringsNewCode(s, on, found);
  const behind = isNew ? environmentsBehind(on) : [];
  if (behind.length > 0) {
    return refusedFor({
      cause: `This plan would give ${quote(stack.name)} code that ${names(behind)} is not known to have.`,
      remedy: "Apply it there first, or let a drift check find that clean.",
    });
  }
  const authors = isNew ? await authorsOf(s, on) : [];
  const change: ResolvedChange = {
    ...{ holder, tree, automatic: false, diff: { digest: "", by: "" } },
    survey: { holder, head: tree.commit, base: tree.commit, baseRef: deployed.branch, stacks: [affected] },
    facts: { version: 0, author: "", draft: false, headRef: deployed.branch, scope: scopeOf(s), authors },
    stacks,
    keysInUse: deployed.targets.map(({ key }) => key),
    // No file has changed, so a rule that asks for code owners gets those of the whole stack.
    changedIn: () => [...(tree.layout.files.get(stack.name) ?? [])],
  };
  return { change, affected };
}

const matchOf = ({ ledger }: Deployed, key: string) => ledger.figures?.[key]?.matched;

/** Without a record of what the state matches, only a plan that reverts drift and does nothing else is not new. */
async function bringsNewCode(s: Services, { deployed, target }: OnIssue, found: Found): Promise<boolean> {
  if (found.refreshOnly) return false;
  const matched = matchOf(deployed, target.key);
  if (matched) return matched.inputs !== target.inputs;
  const { drift, report } = (await resultAt(s, found.report)) ?? {};
  return !drift || drift.objects.length !== report?.summary.changes.length;
}

const environmentsBehind = ({ deployed, target }: OnIssue): string[] =>
  deployed.targets
    .filter(({ stack }) => target.stack.promotedFrom.includes(stack.name))
    .flatMap(({ stack, key, inputs }) => (matchOf(deployed, key)?.inputs === inputs ? [] : stack.name));

/** Who wrote or merged code that the plan would apply for the first time. Their approval does not count. */
async function authorsOf(s: Services, { deployed, target }: OnIssue): Promise<string[]> {
  const { ledger, branch, tree } = deployed;
  const good = matchOf(deployed, target.key)?.commit ?? ledger.states[target.key]?.lastGood;
  const from = good && (await s.workspace.fetchCommits(good)) ? good : undefined;

  const files = tree.layout.files.get(target.stack.name);
  const commits: string[] = [];
  for (let commit = tree.commit, left = COMMITS_SEARCHED; commit !== from && left > 0; left--) {
    const parent = await s.workspace.parentOf(commit);
    const changed = parent === commit ? [] : await changedPaths(s.workspace.git, parent, commit);
    const isOwn = (path: string) => files?.has(path) === true || dirname(path) === target.stack.dir;
    if (changed.some(isOwn)) commits.push(commit);
    // With no record of what was applied, the latest change is the only suspect.
    if (parent === commit || (!from && commits.length > 0)) break;
    commit = parent;
  }
  if (commits.length === 0) return [];
  return [
    ...new Set([...(await s.repository.pushersOf(branch, commits)), ...(await s.pulls.authorsOf(branch, commits))]),
  ];
}
