import type { Job } from "../../domain/ledger/references.js";
import type { WorkflowRun } from "../../domain/rules/other-checks.js";
import type { JobApproval } from "../../domain/rules/self-review.js";
import { UserError } from "../../domain/user-error.js";
import { statusOf, undefinedOn, type Client } from "./client.js";

/** A 404 for a run may only mean that the run is new. After this long, it means that the run was deleted. */
const REPLICATION = 10 * 60_000;

export class Runs {
  constructor(
    private readonly client: Client,
    /** The file name of the workflow that this job belongs to. */
    readonly workflow: string,
    /** The repository that this action comes from. A local action has none. */
    readonly action?: string,
  ) {}

  /** True only on evidence that somebody has switched a workflow off. GitHub does so too, for a lack of commits. */
  async isDisabled(workflow_id: string): Promise<boolean> {
    const { octokit, repo } = this.client;
    const reply = await octokit.rest.actions.getWorkflow({ ...repo, workflow_id }).catch(() => undefined);
    return reply?.data.state === "disabled_manually";
  }

  /** True only on evidence that a job, which was running at `since`, has ended. `asker` is another job, which is running. */
  async hasEnded({ run, attempt, runner }: Job, since: number, asker?: Job): Promise<boolean> {
    const { octokit, repo } = this.client;
    const which = { ...repo, run_id: run, attempt_number: attempt };
    return this.client.needing("actions: write", async () => {
      const reply = await octokit.rest.actions.getWorkflowRunAttempt(which).catch(undefinedOn(404));
      if (!reply) return this.client.now() - since > REPLICATION;
      if (reply.data.status === "completed") return true;

      if (runner === "") return false;

      // A job cannot learn its own id, so it is found by its runner's name. Other jobs may have had that name too.
      const jobs = await octokit.paginate(octokit.rest.actions.listJobsForWorkflowRunAttempt, {
        ...which,
        per_page: 100,
      });
      const there = jobs.filter(({ runner_name }) => runner_name === runner);
      const isAskerThere = asker?.run === run && asker.attempt === attempt && asker.runner === runner;
      return (
        there.filter(({ status }) => status !== "completed").length === Number(isAskerThere) &&
        there.some(({ completed_at }) => Date.parse(completed_at ?? "") >= since)
      );
    });
  }

  /** Whether the first attempt of a run has ended with no job failed, cancelled or rejected. */
  async hasSucceeded(run: number): Promise<boolean> {
    const attempt = await this.firstAttemptOf(run);
    return attempt?.status === "completed" && attempt.conclusion === "success";
  }

  /** When a run was first asked for. Undefined for one that is too new to be listed. */
  async createdAt(run: number): Promise<number | undefined> {
    const attempt = await this.firstAttemptOf(run);
    return attempt && Date.parse(attempt.created_at);
  }

  private async firstAttemptOf(run: number) {
    const { octokit, repo } = this.client;
    const reply = await this.client.needing("actions: write", () =>
      octokit.rest.actions.getWorkflowRunAttempt({ ...repo, run_id: run, attempt_number: 1 }).catch(undefinedOn(404)),
    );
    return reply?.data;
  }

  /** Who let the run's jobs into GitHub environments that require a review. */
  async approvalsOf(run_id: number): Promise<JobApproval[]> {
    const { octokit, repo } = this.client;
    const { data } = await this.client.needing("actions: read", () =>
      octokit.rest.actions.getReviewsForRun({ ...repo, run_id }),
    );
    return data
      .filter(({ state }) => state === "approved")
      .flatMap(({ user, environments }) =>
        environments.flatMap(({ name }) => (name ? { environment: name, by: user.login } : [])),
      );
  }

  async preventsSelfReview(environment_name: string): Promise<boolean> {
    const { octokit, repo } = this.client;
    const { data } = await this.client.needing("actions: read", () =>
      octokit.rest.repos.getEnvironment({ ...repo, environment_name }),
    );
    return (data.protection_rules ?? []).some((rule) => "prevent_self_review" in rule && rule.prevent_self_review);
  }

  /** Every workflow's runs for a commit. One that waits for somebody's approval has no conclusion yet. */
  async on(head_sha: string): Promise<WorkflowRun[]> {
    const { octokit, repo } = this.client;
    const runs = await this.client.needing("actions: write", () =>
      octokit.paginate(octokit.rest.actions.listWorkflowRunsForRepo, { ...repo, head_sha, per_page: 100 }),
    );
    return runs.map(({ id, name, path, event, conclusion }) => {
      const file = path.replace(/@.*/, "").replace(".github/workflows/", "");
      return { id, name: name ?? file, file, event, conclusion: conclusion === "action_required" ? null : conclusion };
    });
  }

  /** Starts a run for a command. A re-run would plan the old merge, and the token's other events start no run. */
  async dispatch(command: string, pull: number | undefined, ref: string, workflow = this.workflow): Promise<void> {
    const { octokit, repo } = this.client;
    const inputs = { command, "pull-request": String(pull ?? "") };
    try {
      await this.client.needing("actions: write", () =>
        octokit.rest.actions.createWorkflowDispatch({ ...repo, workflow_id: workflow, ref, inputs }),
      );
    } catch (cause) {
      if (statusOf(cause) !== 404 && statusOf(cause) !== 422) throw cause;
      throw new UserError(
        `\`${workflow}\` could not be started for the command \`${command}\`${pull ? ` on #${pull}` : ""}.`,
        "Give it a `workflow_dispatch` trigger with the inputs `command` and `pull-request`, on the default branch.",
        { cause },
      );
    }
  }
}
