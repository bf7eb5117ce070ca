// What a run can tell of another scope's stacks from git, above all which files they read.
import { changedPaths } from "../../adapters/git/trees.js";
import type { DirtyStack } from "../../domain/ledger/affected-stacks.js";
import type { ChangeBase } from "../../domain/ledger/change.js";
import { addedIn, standInFor } from "../../domain/ledger/declared.js";
import type { Holder } from "../../domain/ledger/holder.js";
import { readersIn } from "../../domain/ledger/readers.js";
import { fileMarkOf, hidesStates, type Effect, type KnownScope } from "../../domain/ledger/scopes.js";
import { isAnothersBranch, leavesBranch } from "../../domain/ledger/scope-branches.js";
import { isAt, siblingsOf } from "../../domain/ledger/siblings.js";
import { keysByRoute, underStateKeys } from "../../domain/ledger/state-keys.js";
import { affectedStacks } from "../../domain/stacks/affected.js";
import { readersOf, statesReadOutside } from "../../domain/stacks/outside-links.js";
import type { Layout } from "../../domain/stacks/stack.js";
import { UserError } from "../../domain/user-error.js";
import type { Ports } from "../ports.js";
import type { Discovered } from "./discover.js";
import { findStacks } from "./find-stacks.js";
import { declaredAt } from "./workflow-files.js";

export type GitPorts = Ports<"defaultCommit" | "rules" | "workspace">;
export type Branches = Pick<ChangeBase, "baseRef" | "headRef">;

export function findStacksOf(
  { workspace: { git }, rules, defaultCommit }: GitPorts,
  { workingDirectory, workspace, varFiles, backendMarks }: KnownScope,
  commit: string,
  { baseRef, headRef }: Branches,
): Promise<Layout> {
  const inputs = { workingDirectory, workspace, varFiles, backendConfig: backendMarks.map((mark) => `${mark}=`) };
  const search = { rules, defaultCommit, inputs, branches: { base: baseRef, head: headRef } };
  return findStacks(git, commit, search);
}

/** Undefined where the stacks cannot be worked out. */
export const layoutOfScope = (...search: Parameters<typeof findStacksOf>): Promise<Layout | undefined> =>
  findStacksOf(...search).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    return undefined;
  });

/** Whether anything that a scope reads may differ between two commits. */
export async function mayAffect(
  s: GitPorts & Ports<"ledger">,
  scope: KnownScope,
  from: string,
  to: string,
  branches: Branches,
): Promise<boolean> {
  if (leavesBranch(await s.ledger.current(), scope, branches.baseRef)) return false;
  const changed = await changedPaths(s.workspace.git, from, to);
  if (scope.unseen === "hidden-inputs") return changed.some((path) => !path.startsWith(".github/workflows/"));
  if (changed.some((path) => scope.backendMarks.includes(fileMarkOf(path)))) return true;
  const [before, after] = [await layoutOfScope(s, scope, from, branches), await layoutOfScope(s, scope, to, branches)];
  return !before || !after || affectedStacks(before, after, changed).stacks.length > 0;
}

/** A pull request's effect on each other scope. */
export async function effectsOf(
  s: GitPorts & Ports<"ledger" | "runs">,
  subject: Discovered,
): Promise<Effect[] | undefined> {
  const { holder, base, tree } = subject;
  const effects: Effect[] = [];
  for (const { scope, pull } of siblingsOf(await s.ledger.current(), holder)) {
    if (!scope.deployed || !tree) continue;
    const readers = await readersInScope(s, scope, tree.commit, subject);
    const affected = readers !== undefined || (await mayAffect(s, scope, base, tree.commit, subject));
    const seenOn = isAt(pull, subject) && pull.base !== base && (affected || pull.stacks.length > 0) && pull.base;
    const isOutdated = seenOn && (await isAffectedSince(s, scope, seenOn, subject));
    const keeps = await statesKept(s, scope, tree.commit, subject);
    effects.push({ tag: scope.tag, affected, outdatedBase: isOutdated ? seenOn : undefined, keeps, readers });
  }
  effects.push(...(tree ? await effectsOnAdded(s, subject, tree.commit) : []));
  return effects.length > 0 ? effects : undefined;
}

/** GitHub starts a workflow for the pull request that adds it, and that run may be the last to reach the ledger. */
async function effectsOnAdded(
  s: GitPorts & Ports<"ledger" | "runs">,
  subject: Discovered,
  commit: string,
): Promise<Effect[]> {
  const changed = await changedPaths(s.workspace.git, subject.base, commit);
  if (!changed.some((path) => path.startsWith(".github/"))) return [];
  const effects: Effect[] = [];
  for (const added of addedIn(await declaredAt(s, commit), await declaredAt(s, s.defaultCommit))) {
    const adds = { ...standInFor(added, commit), deployed: false };
    if (await mayAffect(s, adds, subject.base, commit, subject)) effects.push({ tag: adds.tag, affected: false, adds });
  }
  return effects;
}

async function readersInScope(
  s: GitPorts & Ports<"ledger">,
  scope: KnownScope,
  commit: string,
  subject: Discovered,
): Promise<Effect["readers"]> {
  if (leavesBranch(await s.ledger.current(), scope, subject.baseRef)) return undefined;
  const changed = [...subject.stacks].flatMap(([name, { stack, tree }]) => {
    const links = tree.layout.links.get(stack.name);
    return links ? { ...links, name } : [];
  });
  const layout =
    changed.length > 0 && scope.unseen !== "hidden-inputs" && (await layoutOfScope(s, scope, commit, subject));
  const readers = layout ? readersOf(changed, layout) : [];
  return readers.length > 0 ? readers : undefined;
}

/** This scope's stacks that read what the pull request changes in others. */
export async function carriedReaders(
  s: Ports<"ledger">,
  { holder, baseRef }: Branches & { holder: Holder },
  layout: Layout,
): Promise<DirtyStack[]> {
  const ledger = await s.ledger.current();
  if (isAnothersBranch(ledger, baseRef)) return [];
  const names = readersIn(ledger, holder, ledger.seat?.tag).map(({ stack }) => stack);
  // A scope that ran before this one's inputs were known could not name them.
  const changed = siblingsOf(ledger, holder).flatMap(({ pull }) => pull?.stacks.map(({ key }) => key) ?? []);
  if (changed.length === 0) return [];
  const [keyOf, statesOf] = [keysByRoute(ledger), statesReadOutside(layout)];
  const reads = (name: string) =>
    names.includes(name) || statesOf(name).some((each) => changed.includes(keyOf(each) ?? each));
  return layout.stacks.flatMap(({ name, lockKey }) => (reads(name) ? { name, key: lockKey } : []));
}

async function statesKept(
  s: GitPorts & Ports<"ledger">,
  scope: KnownScope,
  commit: string,
  subject: Discovered,
): Promise<Effect["keeps"]> {
  const deleted = subject.affected?.filter(({ presence }) => presence === "deleted") ?? [];
  const layout = deleted.length > 0 && !hidesStates(scope) && (await layoutOfScope(s, scope, commit, subject));
  if (!layout) return undefined;
  const keys = new Set(underStateKeys(layout, await s.ledger.current()).stacks.map(({ lockKey }) => lockKey));
  return deleted.flatMap(({ key, name }) => (keys.has(key) ? name : []));
}

async function isAffectedSince(
  s: GitPorts & Ports<"ledger">,
  scope: KnownScope,
  seenOn: string,
  subject: Branches & { base: string },
): Promise<boolean> {
  if (!(await s.workspace.fetchCommits(seenOn))) return true;
  // The other scope may be the one that has seen the newer base.
  return !(await s.workspace.contains(seenOn, subject.base)) && mayAffect(s, scope, seenOn, subject.base, subject);
}

/** Those of the changed files that no other scope reads. A var file that one does is not hidden from every plan. */
export async function notReadElsewhere(
  s: GitPorts & Ports<"ledger">,
  changed: string[],
  commit: string,
  branches: Branches & { holder: Holder },
): Promise<string[]> {
  // A scope that the default branch does not run counts only where the gate needs it anyway.
  const scopes = siblingsOf(await s.ledger.current(), branches.holder).flatMap(({ scope, pull }) =>
    scope.deployed || pull?.stacks.length ? scope : [],
  );
  let left = changed;
  for (const scope of scopes) {
    const read = [...((await layoutOfScope(s, scope, commit, branches))?.files.values() ?? [])];
    left = left.filter(
      (path) => !scope.backendMarks.includes(fileMarkOf(path)) && !read.some((each) => each.has(path)),
    );
  }
  return left;
}
