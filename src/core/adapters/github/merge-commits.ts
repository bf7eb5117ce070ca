// The REST API does not say which commit a merge made, so GraphQL is asked.
import pRetry from "p-retry";
import { UserError } from "../../domain/user-error.js";
import type { Client } from "./client.js";

const RETRIES = 3;
const MERGES = { field: "pullRequest", argument: "number", type: "Int!", selection: "merged mergeCommit { oid }" };
const MERGE = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { ${MERGES.selection} } }
}`;

interface Merge {
  merged: boolean;
  mergeCommit: { oid: string } | null;
}

class Lagging extends UserError {}

/** For a pull request that is merged. Undefined if GitHub has dropped the commit, as it may after a force push. */
export function mergeCommitOf({ octokit, repo }: Client, number: number): Promise<string | undefined> {
  const read = async (attempt: number) => {
    const reply = await octokit.graphql<{ repository: { pullRequest: Merge } }>(MERGE, { ...repo, number });
    const { merged, mergeCommit } = reply.repository.pullRequest;
    if (mergeCommit || (merged && attempt > RETRIES)) return mergeCommit?.oid;
    throw new Lagging(`GitHub does not say yet which commit merged #${number}.`, "Run this again in a few minutes.");
  };
  return pRetry(read, { retries: RETRIES, minTimeout: 500, shouldRetry: ({ error }) => error instanceof Lagging });
}

/** The same for many, in few queries. */
export async function mergeCommitsOf(client: Client, numbers: number[]): Promise<Map<number, string | undefined>> {
  const many = await client.readMany<number, Merge>(MERGES, numbers);
  const commits = new Map<number, string | undefined>();
  for (const number of numbers)
    commits.set(number, many.get(number)?.mergeCommit?.oid ?? (await mergeCommitOf(client, number)));
  return commits;
}
