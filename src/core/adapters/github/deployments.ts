import type { Task } from "../../domain/ledger/state.js";
import { shortLine } from "./checks.js";
import { ONCE, undefinedIfCommitIsGone, type Client } from "./client.js";

const TASK = "planlock:apply";
const STATES = { applied: "success", failed: "failure", interrupted: "error" } as const;

/** Records each apply as a GitHub deployment, which shows the commit that an environment runs. */
export class Deployments {
  constructor(private readonly client: Client) {}

  /** A second call with the same `id` creates no second deployment. A commit that is gone gets none. */
  async record(
    id: string,
    { environment, commit, stacks, outcome }: Extract<Task, { kind: "record-deployment" }>,
    log_url: string,
  ): Promise<void> {
    const { octokit, repo, scrubber } = this.client;
    const description = shortLine(scrubber.scrubOutgoing(stacks.join(", ")));
    const find = async () => {
      const all = await octokit.paginate(octokit.rest.repos.listDeployments, {
        ...repo,
        sha: commit,
        environment,
        task: TASK,
        per_page: 100,
      });
      return all.find(({ payload }) => JSON.stringify(payload).includes(id));
    };
    const create = async () => {
      const deployment = {
        ref: commit,
        environment,
        description,
        task: TASK,
        payload: { id },
        auto_merge: false,
        required_contexts: [],
      };
      const { data } = await octokit.rest.repos.createDeployment({ ...repo, ...deployment, ...ONCE });
      if (!("id" in data)) throw new Error(`GitHub created no deployment: ${data.message ?? ""}`);
      return data;
    };
    await this.client.needing("deployments: write", async () => {
      const deployment =
        (await find()) ?? (await this.client.createOnce<{ id: number }>(create, find).catch(undefinedIfCommitIsGone));
      if (!deployment) return;
      // One environment may have several stacks, whose deployments all stay current.
      await octokit.rest.repos.createDeploymentStatus({
        ...repo,
        deployment_id: deployment.id,
        state: STATES[outcome],
        description,
        log_url,
        auto_inactive: false,
      });
    });
  }
}
