import { changedPaths } from "../../adapters/git/trees.js";
import { CONFIG_PATHS } from "../../domain/config/parse.js";
import { CODEOWNERS_PATHS } from "../../domain/rules/codeowners.js";
import { UserError } from "../../domain/user-error.js";
import type { Look } from "../looking/look.js";
import { readConfig } from "../looking/read-config.js";
import { layoutAt } from "../looking/survey.js";
import type { Services } from "../services.js";

const RULE_FILES = [...CONFIG_PATHS, ...CODEOWNERS_PATHS];

/**
 * Once a change is merged into the default branch, the rules there include its own edits to them. These are the same
 * stacks under the rules of each of those earlier commits that had other ones.
 */
export async function underEarlierRules(s: Services, look: Look, commits: string[]): Promise<[Services, Look][]> {
  const views: [Services, Look][] = [];
  for (const commit of look.survey.baseRef === s.defaultBranch ? new Set(commits) : []) {
    if (!(await s.workspace.fetchCommits(commit))) continue;
    const changed = await changedPaths(s.workspace.git, commit, s.defaultCommit);
    if (!changed.some((path) => RULE_FILES.includes(path))) continue;
    try {
      views.push(await viewFrom(s, look, commit));
    } catch (error) {
      // Under rules that could not be read nothing was planned, so the change needs an approval by id in any case.
      if (!(error instanceof UserError)) throw error;
    }
  }
  return views;
}

async function viewFrom(s: Services, look: Look, commit: string): Promise<[Services, Look]> {
  const earlier = { ...s, defaultCommit: commit, rules: await readConfig(s.workspace.git, commit) };
  const { stacks: known } = await layoutAt(earlier, commit, { ...look.survey, ...look.facts });
  const stacks = [...look.stacks].map(([name, placed]) => {
    const { stack } = placed;
    const was = known.find((other) => other.name === name) ?? known.find(({ lockKey }) => lockKey === stack.lockKey);
    return [name, { ...placed, stack: { ...stack, ruleTags: was?.tags ?? stack.ruleTags } }] as const;
  });
  return [earlier, { ...look, stacks: new Map(stacks) }];
}
