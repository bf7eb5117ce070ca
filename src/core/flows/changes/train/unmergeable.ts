import { changedPaths } from "../../../adapters/git/trees.js";
import { Refusal } from "../../../domain/ledger/refusal.js";
import { obstaclesIn, obstaclesOf, type MergeRules } from "../../../domain/rules/merge-rules.js";
import { requiredAndUnpassed } from "../../../domain/rules/other-checks.js";
import type { Ports } from "../../ports.js";
import type { ResolvedPullRequest } from "../pull-request/resolve.js";

/** Everything that would keep the train from merging a pull request after it had applied it. */
export async function unmergeable(
  s: Ports<"branchRules" | "checks" | "rules" | "token" | "workspace">,
  { pull, base, tree }: ResolvedPullRequest,
  rules: MergeRules,
): Promise<Refusal[]> {
  const { branchRules, workspace } = s;
  const { number, head, baseRef: branch, stacked } = pull;
  const edited = tree && s.token.isJobs ? await changedPaths(workspace.git, base, tree.commit) : [];
  const deployed = rules.deployments.length > 0 ? await branchRules.deployedTo(rules.deployments, head) : [];
  const facts = {
    stacked,
    editsWorkflows: edited.some((path) => path.startsWith(".github/workflows/")),
    hasUnresolvedThreads: rules.resolvedThreads && (await branchRules.hasUnresolvedThreads(number)),
    hasUnsignedCommits: rules.signatures && (await branchRules.hasUnsignedCommits(number)),
    isBehind: rules.upToDate && !(await workspace.contains(head, base)),
    undeployed: rules.deployments.filter((environment) => !deployed.includes(environment)),
  };
  const { method, max_size } = s.rules.train;
  const obstacles = [...obstaclesIn(rules, method, max_size), ...obstaclesOf(rules, facts)];

  const required = requiredAndUnpassed([], (await branchRules.requiredChecks(branch)) ?? []);
  const checks = required.length > 0 ? requiredAndUnpassed(await s.checks.on(head), required) : [];
  if (checks.length > 0) obstacles.push({ kind: "unchecked", checks });
  return obstacles.map((obstacle) => ({ kind: "unmergeable", branch, obstacle }));
}
