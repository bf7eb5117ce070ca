import { changedPaths } from "../../adapters/git/trees.js";
import type { PullRequest } from "../../adapters/github/pulls.js";
import { checkDestination } from "../../domain/config/branches.js";
import { listAffected, type DirtyStack } from "../../domain/ledger/affected-stacks.js";
import type { Scope } from "../../domain/ledger/change.js";
import type { AffectedStacks, PullFacts } from "../../domain/ledger/events.js";
import type { Holder } from "../../domain/ledger/holder.js";
import { heldFor, locksOf } from "../../domain/ledger/locks.js";
import type { Dirty } from "../../domain/ledger/state.js";
import type { Problem } from "../../domain/problem.js";
import { explainHiding, noteOn } from "../../domain/render/unseen.js";
import { affectedStacks } from "../../domain/stacks/affected.js";
import type { LayoutAtCommit, StackAtCommit } from "../../domain/stacks/at-commit.js";
import { underHeldKeys } from "../../domain/stacks/held-keys.js";
import type { Layout } from "../../domain/stacks/stack.js";
import { hidingInJob, unseenIn } from "../../domain/stacks/unread.js";
import { names, quote } from "../../domain/text/prose.js";
import { UserError } from "../../domain/user-error.js";
import type { Services } from "../ports.js";
import { findStacks } from "./find-stacks.js";
import { keepNote } from "./notes.js";

/** One head of a pull request, on one tip of its base. */
export interface Subject {
  holder: Holder;
  head: string;
  headRef: string;
  base: string;
  baseRef: string;
  scope: Scope;
}

export interface Discovered {
  survey: AffectedStacks;
  /** The affected stacks by name, each with the commit whose files it is planned from. */
  stacks: Map<string, StackAtCommit>;
  /** The merged tree's, where there is one. */
  tree?: LayoutAtCommit;
  keysInUse: string[];
  /** The changed files that a stack reads, or used to read. */
  changedIn: (stack: string) => string[];
}

export const scopeOf = ({ inputs: { workingDirectory, workspace } }: Services): Scope => ({
  workingDirectory,
  workspace,
});

export const modeOf = ({ rules }: Services): PullFacts["mode"] =>
  rules.mode === "before-merge" ? undefined : rules.mode;

export const factsOf = (s: Services, { version, author, draft, headRef }: PullRequest, scope: Scope): PullFacts => ({
  ...{ version, author, draft, headRef, scope },
  mode: modeOf(s),
});

export async function layoutAt(
  s: Services,
  commit: string,
  { baseRef, headRef, scope }: Omit<Subject, "base">,
): Promise<Layout> {
  const inputs = { ...s.inputs, workingDirectory: scope.workingDirectory, workspace: scope.workspace };
  const { rules, defaultCommit } = s;
  const branches = { base: baseRef, head: headRef };
  const layout = await findStacks(s.workspace.git, commit, { rules, defaultCommit, inputs, branches });
  if (!layout.stacks.some(({ keys }) => keys)) return layout;
  const ledger = await s.books.current();
  return underHeldKeys(layout, (key) => heldFor(ledger, key));
}

function blocked(
  s: Services,
  { holder, head, base, baseRef }: Subject,
  { cause, remedy }: Problem,
  stacks?: [],
): Discovered {
  const problem = { cause: s.scrubber.scrub(cause).slice(0, 3000), remedy };
  return {
    survey: { holder, head, base, baseRef, stacks, problem },
    stacks: new Map(),
    keysInUse: [],
    changedIn: () => [],
  };
}

/** What keeps a survey from its answer is part of the answer. */
export const orBlocked = (s: Services, subject: Subject, surveying: Promise<Discovered>): Promise<Discovered> =>
  surveying.catch((error: unknown) => {
    if (error instanceof UserError) return blocked(s, subject, { cause: error.message, remedy: error.remedy });
    throw error;
  });

export const treeAt = async (s: Services, commit: string, subject: Omit<Subject, "base">): Promise<LayoutAtCommit> => ({
  commit,
  layout: await layoutAt(s, commit, subject),
});

/** Works out a pull request's stacks from git's objects. */
export async function survey(s: Services, subject: Subject): Promise<Discovered> {
  const destination = checkDestination(s.rules, {
    base: subject.baseRef,
    head: subject.headRef,
    defaultBranch: s.defaultBranch,
  });
  if (destination.kind === "allowed") return orBlocked(s, subject, discoverInMerge(s, subject));
  const remedy = "Change the base branch, or `destination_branches` on the default branch.";
  return blocked(s, subject, { cause: destination.reason, remedy }, []);
}

async function discoverInMerge(s: Services, subject: Subject): Promise<Discovered> {
  const { head, base, baseRef } = subject;
  const merge = await s.workspace.merge(base, head);
  if (merge.kind === "conflict") {
    throw new UserError(
      `This pull request conflicts with ${quote(baseRef)} in ${names(merge.paths)}.`,
      `Merge ${quote(baseRef)} into it or rebase it, resolve the conflict, and push.`,
    );
  }
  return compareTrees(s, subject, {
    before: await treeAt(s, base, subject),
    tree: await treeAt(s, merge.commit, subject),
  });
}

export interface Trees {
  before: LayoutAtCommit;
  tree: LayoutAtCommit;
  /** The tree that a stack must match to be clean, unless that is `before`. */
  deployed?: LayoutAtCommit;
  /** Stacks that count as affected whatever the diff says, as dirty ones do. */
  carried?: DirtyStack[];
}

export async function compareTrees(
  s: Services,
  subject: Subject,
  { before, tree, deployed, carried = [] }: Trees,
): Promise<Discovered> {
  const { holder, head, base, baseRef, scope } = subject;
  const all = [before, tree].flatMap(({ layout }) => [...layout.stacks, ...layout.excluded]);
  if (all.length === 0 && scope.workingDirectory !== undefined) {
    throw new UserError(
      `The \`working-directory\` ${quote(scope.workingDirectory)} has no Terraform files.`,
      "Correct that input.",
    );
  }

  const changed = await changedPaths(s.workspace.git, before.commit, tree.commit);
  const { stacks: affected, unclaimed } = affectedStacks(before.layout, tree.layout, changed);
  const unseen = unseenIn(before.layout, tree.layout, changed);
  keepNote(s, subject, s.scrubber.scrub(noteOn(unseen)));
  const hiding = hidingInJob(unseen, tree.layout.stacks, s.env);
  if (hiding.length > 0) {
    const { cause, remedy } = explainHiding(hiding, s.rules.source, scope.workingDirectory !== undefined);
    throw new UserError(cause, s.scrubber.scrub(remedy));
  }

  const held = locksOf(await s.books.current(), holder).filter(([, { dirty }]) => dirty);
  const halfway = held.filter(([key]) => isSwitchedOff(tree.layout, key)).map(([, { stack }]) => stack);
  if (halfway.length > 0) {
    throw new UserError(
      `${names(halfway)} has applied changes that the base lacks, and Terragrunt's \`exclude\` or \`skip\` now switches it off.`,
      "Switch it on again until this change is through, and exclude it in a later pull request.",
    );
  }
  if (unclaimed.length > 0 && held.length === 0) {
    throw new UserError(
      `${names(unclaimed)} changed, but the repository has no stack: no directory has a \`backend\` or \`cloud\` block.`,
      "Add one, since a runner would lose local state. If the backend is set some other way, list the directory under `dirs` in `.github/planlock.yml`.",
    );
  }

  const known = new Set(all.map(({ lockKey }) => lockKey));
  const kept = new Map(carried.flatMap((stack) => (isSwitchedOff(tree.layout, stack.key) ? [] : [[stack.key, stack]])));
  for (const [key, lock] of held) {
    if (!lock.dirty) continue;
    const builtFrom =
      known.has(key) || lock.dirty.baseRef !== baseRef ? undefined : await treeOf(s, lock.dirty, subject);
    kept.set(key, { ...kept.get(key), key, name: lock.stack, builtFrom });
  }
  const { affected: ordered, placed } = listAffected(before, tree, affected, [...kept.values()], deployed);

  for (const from of new Set(carried.flatMap(({ from }) => from ?? [])))
    changed.push(...(await changedPaths(s.workspace.git, from, tree.commit)));
  const changedIn = (name: string) =>
    [...new Set(changed)].filter((path) => [before, tree].some(({ layout }) => layout.files.get(name)?.has(path)));
  return {
    survey: { holder, head, base, baseRef, stacks: ordered },
    stacks: placed,
    tree,
    keysInUse: [...known],
    changedIn,
  };
}

const isSwitchedOff = ({ stacks, excluded }: Layout, key: string): boolean =>
  excluded.some(({ lockKey }) => lockKey === key) && !stacks.some(({ lockKey }) => lockKey === key);

/** The tree that built a stack which no branch has any more. */
export async function treeOf(
  s: Services,
  { base, head }: Pick<Dirty, "base" | "head">,
  subject: Omit<Subject, "base">,
): Promise<LayoutAtCommit | undefined> {
  const merge = (await s.workspace.fetchCommits(base, head)) ? await s.workspace.merge(base, head) : undefined;
  return merge?.kind === "merged" ? treeAt(s, merge.commit, subject) : undefined;
}
