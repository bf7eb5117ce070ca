import { ONCE, undefinedOn, type Client } from "./client.js";

const NAME = "planlock/doctor";
const NO_COMMIT = "0".repeat(40);

/**
 * Tests the token's permissions with harmless calls, since no API lists the permissions of a job's token. A 404 never
 * passes: GitHub also gives it for a lack of access.
 */
export class Probes {
  constructor(private readonly client: Client) {}

  /** A probe gives `{ skipped }` if it has nothing to try the permission on. */
  permissions(sha: string): [permission: string, probe: () => Promise<unknown>][] {
    const { rest } = this.client.octokit;
    const { repo } = this.client;
    const deployment = { ...repo, ref: NO_COMMIT, environment: "planlock", auto_merge: false, ...ONCE };
    const probes: Record<string, () => Promise<unknown>> = {
      statuses: () => rest.repos.createCommitStatus({ ...repo, sha, context: NAME, state: "success" }),
      checks: () =>
        rest.checks.create({ ...repo, head_sha: sha, name: NAME, status: "completed", conclusion: "neutral" }),
      deployments: () => rest.repos.createDeployment(deployment).catch(undefinedOn(422)),
      issues: () => rest.issues.create({ ...repo, title: "", ...ONCE }).catch(undefinedOn(410, 422)),
      "pull-requests": () => this.editNothing(),
    };
    return Object.entries(probes).map(([scope, probe]) => [
      `${scope}: write`,
      () => this.client.needing(`${scope}: write`, probe),
    ]);
  }

  /** Gives the oldest pull request that is not locked the title that it has. */
  private async editNothing(): Promise<unknown> {
    const { octokit, repo } = this.client;
    const { data } = await octokit.rest.pulls.list({ ...repo, state: "all", sort: "created", direction: "asc" });
    const pull = data.find(({ locked }) => !locked);
    if (!pull) return { skipped: "There is no pull request to try it on. Open one, and run this again." };
    return octokit.rest.pulls.update({ ...repo, pull_number: pull.number, title: pull.title });
  }
}
