import { ONCE, undefinedOn, type Client } from "./client.js";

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
}
