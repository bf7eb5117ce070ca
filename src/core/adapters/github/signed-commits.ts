import type { Signer, Unsigned } from "../git/authoring.js";
import { statusOf, type Client } from "./client.js";

/** GitHub signs a commit that a job or an App makes through the API, if the request names no author or committer. */
export class SignedCommits implements Signer {
  constructor(private readonly client: Client) {}

  async publish({ tree, parent, message }: Unsigned, branch: string): Promise<string | undefined> {
    const { octokit, repo, scrubber } = this.client;
    const { git } = octokit.rest;
    try {
      const commit = { ...repo, tree, parents: [parent], message: scrubber.scrubOutgoing(message) };
      const { sha } = (await git.createCommit(commit)).data;
      const created = await git.createRef({ ...repo, ref: `refs/heads/${branch}`, sha }).catch(unlessItExists);
      if (!created) await git.updateRef({ ...repo, ref: `heads/${branch}`, sha, force: true });
      return undefined;
    } catch (error) {
      if (!(error instanceof Error) || statusOf(error) === undefined) throw error;
      return error.message;
    }
  }
}

/** A rule that forbids the branch has the same status, and its message must not be lost. */
function unlessItExists(error: unknown): undefined {
  if (!(error instanceof Error) || !/already exists/i.test(error.message)) throw error;
}
