import type { Role } from "../../domain/rules/access.js";
import { undefinedOn, type Client } from "./client.js";

export class Repository {
  constructor(private readonly client: Client) {}

  async defaultBranch(): Promise<string> {
    const { data } = await this.client.octokit.rest.repos.get(this.client.repo);
    return data.default_branch;
  }

  /**
   * Whether the repository forbids this merge method.
   * Also false if GitHub hides the setting from this token, in which case only trying the merge can tell.
   */
  async forbids(method: "merge" | "squash" | "rebase"): Promise<boolean> {
    const { data } = await this.client.octokit.rest.repos.get(this.client.repo);
    return (
      { merge: data.allow_merge_commit, squash: data.allow_squash_merge, rebase: data.allow_rebase_merge }[method] ===
      false
    );
  }

  async roleOf(username: string): Promise<Role> {
    const { octokit, repo } = this.client;
    const reply = await octokit.rest.repos
      .getCollaboratorPermissionLevel({ ...repo, username })
      .catch(undefinedOn(404));
    // `permission` folds maintain into write. A custom role counts as the one that `permission` gives.
    if (reply?.data.role_name === "maintain") return "maintain";
    return (["admin", "write", "read"] as const).find((role) => role === reply?.data.permission) ?? "none";
  }

  /** Who pushed these commits to a branch, for a run that was not started by that push. */
  async pushersOf(branch: string, commits: string[]): Promise<string[]> {
    const { octokit, repo } = this.client;
    const { data } = await octokit.rest.repos.listActivities({ ...repo, ref: `refs/heads/${branch}`, per_page: 100 });
    return data.flatMap(({ after, actor }) => (actor && commits.includes(after) ? actor.login : []));
  }
}
