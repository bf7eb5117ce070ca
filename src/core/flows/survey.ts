import { checkDestination } from "../domain/config/branches.js";
import type { Survey } from "../domain/ledger/events.js";
import { locksOf } from "../domain/ledger/locks.js";
import { sightingsOf, type Placed } from "../domain/ledger/sightings.js";
import type { Dirty, Holder, Problem, Scope } from "../domain/ledger/state.js";
import { names, quote } from "../domain/render/prose.js";
import { affectedStacks } from "../domain/stacks/affected.js";
import type { Layout } from "../domain/stacks/stack.js";
import { changedPaths } from "../adapters/git/trees.js";
import { UserError } from "../domain/user-error.js";
import { findStacks } from "./find-stacks.js";
import type { Services } from "./services.js";

/** One head of a pull request, on one tip of its base. */
export interface Subject {
  holder: Holder;
  head: string;
  headRef: string;
  base: string;
  baseRef: string;
  scope: Scope;
}

export interface Surveyed {
  survey: Survey;
  /** The affected stacks by name, each with the commit whose files it is planned from. */
  stacks: Map<string, Placed>;
  /** The merged tree's, where there is one. */
  tree?: { commit: string; layout: Layout };
  keysInUse: string[];
}

export const scopeOf = ({ inputs: { workingDirectory, workspace } }: Services): Scope => ({
  workingDirectory,
  workspace,
});

export function layoutAt(
  s: Services,
  commit: string,
  { baseRef, headRef, scope }: Omit<Subject, "base">,
): Promise<Layout> {
  const inputs = { ...s.inputs, workingDirectory: scope.workingDirectory, workspace: scope.workspace };
  const { rules, defaultCommit } = s;
  return findStacks(s.workspace.git, commit, {
    rules,
    defaultCommit,
    inputs,
    branches: { base: baseRef, head: headRef },
  });
}

/** Works out a pull request's stacks from git's objects. What keeps it from that is part of the answer. */
export async function survey(s: Services, subject: Subject): Promise<Surveyed> {
  const { holder, head, base, baseRef } = subject;
  const blocked = ({ cause, remedy }: Problem, stacks?: []): Surveyed => ({
    survey: { holder, head, base, baseRef, stacks, problem: { cause: s.scrubber.scrub(cause).slice(0, 3000), remedy } },
    stacks: new Map(),
    keysInUse: [],
  });

  const destination = checkDestination(s.rules, {
    base: baseRef,
    head: subject.headRef,
    defaultBranch: s.defaultBranch,
  });
  if (destination.kind !== "allowed") {
    return blocked(
      { cause: destination.reason, remedy: "Change the base branch, or `destination_branches` on the default branch." },
      [],
    );
  }
  try {
    return await surveyMerge(s, subject);
  } catch (error) {
    if (error instanceof UserError) return blocked({ cause: error.message, remedy: error.remedy });
    throw error;
  }
}

async function surveyMerge(s: Services, subject: Subject): Promise<Surveyed> {
  const { holder, head, base, baseRef, scope } = subject;
  const merge = await s.workspace.merge(base, head);
  if (merge.kind === "conflict") {
    throw new UserError(
      `This pull request conflicts with ${quote(baseRef)} in ${names(merge.paths)}.`,
      `Merge ${quote(baseRef)} into it or rebase it, resolve the conflict, and push.`,
    );
  }
  const before = { commit: base, layout: await layoutAt(s, base, subject) };
  const tree = { commit: merge.commit, layout: await layoutAt(s, merge.commit, subject) };
  const all = [...before.layout.stacks, ...tree.layout.stacks];
  if (all.length === 0 && scope.workingDirectory !== undefined) {
    throw new UserError(
      `The \`working-directory\` ${quote(scope.workingDirectory)} has no Terraform files.`,
      "Correct that input.",
    );
  }

  const { stacks: affected, unclaimed } = affectedStacks(
    before.layout,
    tree.layout,
    await changedPaths(s.workspace.git, base, merge.commit),
  );
  if (unclaimed.length > 0) {
    throw new UserError(
      `${names(unclaimed)} changed, but the repository has no stack: no directory has a \`backend\` or \`cloud\` block.`,
      "Add one, since a runner would lose local state. If the backend is set some other way, list the directory under `dirs` in `.github/planlock.yml`.",
    );
  }

  const known = new Set(all.map(({ lockKey }) => lockKey));
  const dirty = [];
  for (const [key, lock] of locksOf(await s.books.current(), holder)) {
    if (!lock.dirty) continue;
    const builtFrom =
      known.has(key) || lock.dirty.baseRef !== baseRef ? undefined : await treeOf(s, lock.dirty, subject);
    dirty.push({ key, name: lock.stack, builtFrom });
  }
  const { sightings, placed } = sightingsOf(before, tree, affected, dirty);
  return { survey: { holder, head, base, baseRef, stacks: sightings }, stacks: placed, tree, keysInUse: [...known] };
}

/** The tree that built a stack which no branch has any more. */
async function treeOf(s: Services, { base, head }: Dirty, subject: Subject) {
  const merge = (await s.workspace.fetchCommits(base, head)) ? await s.workspace.merge(base, head) : undefined;
  return merge?.kind === "merged"
    ? { commit: merge.commit, layout: await layoutAt(s, merge.commit, subject) }
    : undefined;
}
