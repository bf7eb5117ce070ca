import type { Git } from "../../adapters/git/git.js";
import { remember } from "../../adapters/git/remember.js";
import { inspectTree } from "../../adapters/git/snapshot.js";
import type { Config } from "../../domain/config/schema.js";
import type { Viewpoint } from "../../domain/stacks/declared.js";
import { knownStacks, NONE_KNOWN, type Known } from "../../domain/stacks/known.js";
import { layoutOf } from "../../domain/stacks/layout.js";
import type { Moves } from "../../domain/stacks/moves.js";
import type { Layout } from "../../domain/stacks/stack.js";
import { lastReadableConfig, nearestReadable } from "./read-config.js";

export interface StackSearch extends Viewpoint {
  /** The configuration at `defaultCommit`, the tip of the default branch. */
  rules: Config;
  defaultCommit: string;
  moves?: Moves;
}

const layouts = remember<Layout>();
const knowns = remember<Known>();

/**
 * The stacks of a commit, from git's objects alone: none of the repository's code is run.
 * With a working directory, the layout is empty exactly when the commit lacks that directory.
 * A configuration that cannot be read is no error here: the layout's `config` is then marked as `unreadable`.
 */
export function findStacks(git: Git, commit: string, search: StackSearch): Promise<Layout> {
  const { rules, defaultCommit, branches, inputs, moves } = search;
  const viewpoint = JSON.stringify([branches, inputs]);
  const findKnown = async () => {
    const { found } = await nearestReadable(git, defaultCommit, async (each) => {
      const config = each === defaultCommit ? rules : await lastReadableConfig(git, each);
      return inspectTree(git, each, (tree) => knownStacks(tree, config, search));
    });
    return found ?? { ...NONE_KNOWN, rules };
  };

  return layouts(rules, [commit, defaultCommit], viewpoint + JSON.stringify([...(moves ?? [])]), async () => {
    const [config, known] =
      commit === defaultCommit
        ? [rules, NONE_KNOWN]
        : await Promise.all([lastReadableConfig(git, commit), knowns(rules, [defaultCommit], viewpoint, findKnown)]);
    return inspectTree(git, commit, (tree) => layoutOf(tree, config, search, known, moves));
  });
}
