import type { Git } from "../adapters/git/git.js";
import { inspectTree } from "../adapters/git/snapshot.js";
import type { Config } from "../domain/config/schema.js";
import { knownStacks, NONE_KNOWN } from "../domain/stacks/known.js";
import { layoutOf } from "../domain/stacks/layout.js";
import type { Layout } from "../domain/stacks/stack.js";
import type { Viewpoint } from "../domain/stacks/survey.js";
import { readConfig } from "./read-config.js";

export interface StackSearch extends Viewpoint {
  /** The configuration at `defaultCommit`, the tip of the default branch. */
  rules: Config;
  defaultCommit: string;
}

/**
 * The stacks of a commit, from git's objects alone: none of the repository's code is run.
 * With a working directory, the layout is empty exactly when the commit lacks that directory.
 */
export async function findStacks(git: Git, commit: string, search: StackSearch): Promise<Layout> {
  const { rules, defaultCommit } = search;
  const [config, known] =
    commit === defaultCommit
      ? [rules, NONE_KNOWN]
      : await Promise.all([
          readConfig(git, commit),
          inspectTree(git, defaultCommit, (tree) => knownStacks(tree, rules, search)),
        ]);
  return inspectTree(git, commit, (tree) => layoutOf(tree, config, search, known));
}
