import { holderFor, partyOf, type Holder } from "../../domain/ledger/holder.js";
import { sightingsFor, type Placed, type Tree } from "../../domain/ledger/sightings.js";
import type { Lock } from "../../domain/ledger/state.js";
import { quote } from "../../domain/render/prose.js";
import { UserError } from "../../domain/user-error.js";
import { lookOf, type Look } from "../looking/look.js";
import { scopeOf, treeAt, treeOf } from "../looking/survey.js";
import type { Services } from "../services.js";

/** Places each dirty stack at its last good commit. One that did not exist then is destroyed from the tree that built it. */
export async function lookAtRollback(
  s: Services,
  owner: Holder,
  locks: [string, Lock][],
  authors: string[],
): Promise<Look> {
  const holder = holderFor("rollback", owner);
  const known = (await s.books.current()).pulls[owner];
  const baseRef = locks[0]?.[1].dirty?.baseRef ?? s.defaultBranch;
  const viewpoint = {
    holder,
    head: "",
    baseRef,
    headRef: known?.headRef ?? baseRef,
    scope: known?.scope ?? scopeOf(s),
  };
  // The base of a train has only what was applied, and by now that may include some of its riders.
  const tip = partyOf(owner).kind === "train" ? await s.workspace.fetchTip(baseRef) : undefined;

  const trees = new Map<string, Tree>();
  const placed = new Map<string, Placed>();
  for (const [key, { stack: name, dirty }] of locks) {
    const commit = tip ?? dirty?.good;
    if (!dirty || commit === undefined || !(await s.workspace.fetchCommits(commit)))
      throw unknown(name, "its last good commit");
    const good = trees.get(commit) ?? (await treeAt(s, commit, viewpoint));
    trees.set(commit, good);

    const within = (tree?: Tree) =>
      tree?.layout.stacks
        .filter(({ lockKey }) => lockKey === key)
        .sort((a, b) => Number(b.name === name) - Number(a.name === name))[0];
    const tree = within(good) ? good : await treeOf(s, dirty, viewpoint);
    const stack = within(tree);
    if (!tree || !stack) throw unknown(name, "the code that built it");
    // An earlier environment has nothing to prove about code that this one has already run.
    placed.set(stack.name, { stack: { ...stack, promotedFrom: [] }, tree, deleted: tree !== good });
  }

  const all = [...new Set([...placed.values()].flatMap(({ tree }) => tree.layout.stacks))];
  const [head = s.defaultCommit] = trees.keys();
  const survey = { holder, head, base: head, baseRef, stacks: sightingsFor(placed, all, all, () => []) };
  const surveyed = { survey, stacks: placed, keysInUse: all.map(({ lockKey }) => lockKey), changedIn: () => [] };
  // A job's `stacks` input may name others than these, and is looked up there.
  const tree = [...placed.values()][0]?.tree;
  return lookOf(s, { ...surveyed, tree }, { authors, scope: viewpoint.scope });
}

const unknown = (stack: string, what: string) =>
  new UserError(
    `${quote(stack)} cannot be rolled back: ${what} is not known any more.`,
    "Repair it with a pull request instead.",
  );
