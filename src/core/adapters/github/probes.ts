import { ONCE, statusOf, undefinedOn, type Client } from "./client.js";

const NAME = "planlock/doctor";
/** No repository has an issue or a pull request of this number. */
const NOTHING = 2 ** 31 - 1;

/** Tests the token's permissions with harmless calls, since no API lists the permissions of a job's token. */
export class Probes {
  constructor(private readonly client: Client) {}

  permissions(sha: string): [permission: string, probe: () => Promise<unknown>][] {
    const { rest } = this.client.octokit;
    const { repo } = this.client;
    const probes: Record<string, () => Promise<unknown>> = {
      statuses: () => rest.repos.createCommitStatus({ ...repo, sha, context: NAME, state: "success" }),
      checks: () =>
        rest.checks.create({ ...repo, head_sha: sha, name: NAME, status: "completed", conclusion: "neutral" }),
      deployments: () => rest.repos.deleteDeployment({ ...repo, deployment_id: NOTHING }).catch(undefinedOn(404)),
      issues: () => rest.issues.create({ ...repo, title: "", ...ONCE }).catch(undefinedOn(410, 422)),
      "pull-requests": () => rest.pulls.update({ ...repo, pull_number: NOTHING }).catch(undefinedOn(404)),
    };
    return Object.entries(probes).map(([scope, probe]) => [
      `${scope}: write`,
      () => this.client.needing(`${scope}: write`, probe),
    ]);
  }

  /** The checks that rulesets and classic protection require on a branch. Undefined if there is no such branch. */
  async requiredChecks(branch: string): Promise<string[] | undefined> {
    const { octokit, repo } = this.client;
    const classic = await octokit.rest.repos.getBranch({ ...repo, branch }).catch(undefinedOn(404));
    if (!classic) return undefined;
    // A private repository on the Free plan has no rulesets, and says so with a 403.
    const rules = await octokit
      .paginate(octokit.rest.repos.getBranchRules, { ...repo, branch, per_page: 100 })
      .catch((error: unknown) => {
        if (statusOf(error) !== 403) throw error;
        return [];
      });
    return [
      ...(classic.data.protection.required_status_checks?.contexts ?? []),
      ...rules
        .flatMap((rule) =>
          rule.type === "required_status_checks" ? (rule.parameters?.required_status_checks ?? []) : [],
        )
        .map(({ context }) => context),
    ];
  }
}
