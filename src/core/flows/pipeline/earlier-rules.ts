import { changedPaths } from "../../adapters/git/trees.js";
import { CONFIG_PATHS } from "../../domain/config/parse.js";
import type { Config } from "../../domain/config/schema.js";
import { CODEOWNERS_PATHS } from "../../domain/rules/codeowners.js";
import { UserError } from "../../domain/user-error.js";
import type { LayoutPorts, Ports } from "../ports.js";
import { layoutAt } from "../stacks/layouts.js";
import { readConfig } from "../stacks/read-config.js";
import type { ResolvedChange } from "./resolved.js";

const RULE_FILES = [...CONFIG_PATHS, ...CODEOWNERS_PATHS];

/** The default branch's rules at an earlier commit, and a change with the tags that its stacks had there. */
interface EarlierRules {
  defaultCommit: string;
  rules: Config;
  change: ResolvedChange;
}

/**
 * Once a change is merged into the default branch, the rules there include the change's own edits to them. So the
 * change must also meet the rules of each of these earlier commits, where those differed.
 */
export async function earlierRules(
  s: LayoutPorts & Ports<"defaultBranch">,
  change: ResolvedChange,
  commits: string[],
): Promise<EarlierRules[]> {
  const found: EarlierRules[] = [];
  for (const commit of change.baseRef === s.defaultBranch ? new Set(commits) : []) {
    if (!(await s.workspace.fetchCommits(commit))) continue;
    const changed = await changedPaths(s.workspace.git, commit, s.defaultCommit);
    if (!changed.some((path) => RULE_FILES.includes(path))) continue;
    try {
      found.push(await rulesAt(s, change, commit));
    } catch (error) {
      // Under rules that could not be read nothing was planned, so the change needs an approval by id in any case.
      if (!(error instanceof UserError)) throw error;
    }
  }
  return found;
}

async function rulesAt(s: LayoutPorts, change: ResolvedChange, commit: string): Promise<EarlierRules> {
  const earlier = { defaultCommit: commit, rules: await readConfig(s.workspace.git, commit) };
  const { stacks: known } = await layoutAt({ ...s, ...earlier }, commit, change);
  const stacks = [...change.stacks].map(([name, placed]) => {
    const { stack } = placed;
    const was = known.find((other) => other.name === name) ?? known.find(({ lockKey }) => lockKey === stack.lockKey);
    return [name, { ...placed, stack: { ...stack, ruleTags: was?.tags ?? stack.ruleTags } }] as const;
  });
  return { ...earlier, change: { ...change, stacks: new Map(stacks) } };
}
