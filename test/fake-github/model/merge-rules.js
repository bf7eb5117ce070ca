// The rules for a merge, apart from required statuses and approvals.

/** The rules of the ruleset, and those of classic protection in the same form. */
function rulesOf({ settings: { rules, classic } }, bypassesRuleset) {
  const resolution = { type: "pull_request", parameters: { required_review_thread_resolution: true } };
  return [
    ...(bypassesRuleset ? [] : rules),
    ...(classic.requiresLinearHistory ? [{ type: "required_linear_history" }] : []),
    ...(classic.requiresConversationResolution ? [resolution] : []),
    ...(classic.requiresSignatures ? [{ type: "required_signatures" }] : []),
  ];
}

/** The fake looks only at the head. A story says `signed` of a person's commits. */
export const isSigned = (hub, pull) => pull.signed || hub.signed.has(pull.head);

/** Each gives GitHub's message if the merge breaks the rule. */
const BREACHES = {
  required_linear_history: ({ method }) => method === "merge" && "This branch must not contain merge commits.",
  merge_queue: () => "Changes must be made through the merge queue.",
  update: () => "Cannot update this protected ref.",
  // GitHub signs a merge or a squash, and cannot sign a rebase.
  required_signatures: ({ hub, method, pull }) =>
    (method === "rebase" || !isSigned(hub, pull)) && "Commits must have verified signatures.",
  required_deployments: ({ hub, pull }, { required_deployment_environments: required }) => {
    const isDeployed = (name) =>
      hub.deployments.some(
        (it) => it.environment === name && it.sha === pull.head && it.statuses.at(-1)?.state === "success",
      );
    return !required.every(isDeployed) && "Missing successful active deployments.";
  },
  required_status_checks: ({ hub: { repository }, pull }, { strict_required_status_checks_policy: isStrict }) =>
    isStrict && !repository.isAncestor(repository.branch(pull.base), pull.head) && "Head branch is out of date.",
  pull_request({ method, pull }, { allowed_merge_methods: allowed, required_review_thread_resolution: needsResolved }) {
    if (allowed && !allowed.includes(method)) return `The ${method} method is not allowed on this branch.`;
    return needsResolved && pull.unresolvedThreads > 0 && "A conversation must be resolved before merging.";
  },
};

export function brokenMergeRule(hub, pull, method, bypassesRuleset) {
  const breach = rulesOf(hub, bypassesRuleset)
    .map(({ type, parameters }) => BREACHES[type]({ hub, pull, method }, parameters))
    .find(Boolean);
  return breach && `Repository rule violations found\n\n${breach}`;
}
