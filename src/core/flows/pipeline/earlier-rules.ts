import { changedPaths } from "../../adapters/git/trees.js";
import { CONFIG_PATHS } from "../../domain/config/parse.js";
import { CODEOWNERS_PATHS } from "../../domain/rules/codeowners.js";
import { UserError } from "../../domain/user-error.js";
import type { Services } from "../ports.js";
import { layoutAt } from "../stacks/discover.js";
import { readConfig } from "../stacks/read-config.js";
import type { ResolvedChange } from "./resolved.js";

const RULE_FILES = [...CONFIG_PATHS, ...CODEOWNERS_PATHS];

/**
 * Once a change is merged into the default branch, the rules there include its own edits to them. These are the same
 * stacks under the rules of each of those earlier commits that had other ones.
 */
export async function underEarlierRules(
  s: Services,
  change: ResolvedChange,
  commits: string[],
): Promise<[Services, ResolvedChange][]> {
  const views: [Services, ResolvedChange][] = [];
  for (const commit of change.survey.baseRef === s.defaultBranch ? new Set(commits) : []) {
    if (!(await s.workspace.fetchCommits(commit))) continue;
    const changed = await changedPaths(s.workspace.git, commit, s.defaultCommit);
    if (!changed.some((path) => RULE_FILES.includes(path))) continue;
    try {
      views.push(await viewFrom(s, change, commit));
    } catch (error) {
      // Under rules that could not be read nothing was planned, so the change needs an approval by id in any case.
      if (!(error instanceof UserError)) throw error;
    }
  }
  return views;
}

async function viewFrom(s: Services, change: ResolvedChange, commit: string): Promise<[Services, ResolvedChange]> {
  const earlier = { ...s, defaultCommit: commit, rules: await readConfig(s.workspace.git, commit) };
  const { stacks: known } = await layoutAt(earlier, commit, { ...change.survey, ...change.facts });
  const stacks = [...change.stacks].map(([name, placed]) => {
    const { stack } = placed;
    const was = known.find((other) => other.name === name) ?? known.find(({ lockKey }) => lockKey === stack.lockKey);
    return [name, { ...placed, stack: { ...stack, ruleTags: was?.tags ?? stack.ruleTags } }] as const;
  });
  return [earlier, { ...change, stacks: new Map(stacks) }];
}
