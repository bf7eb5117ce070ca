import pRetry from "p-retry";
import type { Reviews } from "../../domain/rules/approvals.js";
import { UserError } from "../../domain/user-error.js";
import { isNotFound, ONCE, statusOf, undefinedOn, type Client } from "./client.js";
import { mergeCommitOf, mergeCommitsOf } from "./merge-commits.js";
import { ReadAhead } from "./read-ahead.js";

export interface PullRequest {
  number: number;
  state: "open" | "closed" | "merged";
  /** The pull request's `updated_at`, in milliseconds. */
  version: number;
  author: string;
  byBot: boolean;
  draft: boolean;
  fork: boolean;
  /** It is part of a stack of pull requests. */
  stacked?: boolean;
  head: string;
  headRef: string;
  baseRef: string;
  closedAt?: number;
  mergeCommit?: string;
  mergedBy?: string;
  /** The people and teams whose review is requested and not yet given, as far as the token may see them. */
  awaited: string[];
}

export type Merged = { kind: "merged"; commit: string } | { kind: "declined"; why: string };

/** For some seconds after its base or its gate has changed, GitHub declines a merge that it will then accept. */
const NOT_YET =
  /base branch was modified|not mergeable|already in progress|"planlock\/gate[^"]*" is (expected|pending)/i;
const MERGE_RETRIES = 4;
/** After this, a merge without a commit has lost it to a force push, and its locks must not wait any longer. */
const LONGEST_LAG = 10 * 60_000;
/** GitHub stamps a merged pull request and the move of its base at slightly different times. */
const CLOCK_SLACK = 3_600_000;

class MergeLater extends Error {}

export class NoSuchPull extends UserError {
  constructor(number: number) {
    super(`There is no pull request #${number}.`, "Check the number, and try again.");
  }
}

/** Copilot assigns its pull request to whoever asked for it. */
const COPILOT = /^copilot(-swe-agent)?\[bot]$/i;

const REVIEWS = `query ($owner: String!, $repo: String!, $number: Int!, $cursor: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      reviewDecision
      reviewRequests(first: 1) { totalCount }
      author { login __typename }
      assignees(first: 10) { nodes { login } }
      latestOpinionatedReviews(writersOnly: true, first: 100, after: $cursor) {
        pageInfo { hasNextPage endCursor }
        nodes { state submittedAt commit { oid } author { login __typename } }
      }
    }
  }
}`;

/** GraphQL leaves off the suffix that a bot's login has everywhere else. */
export interface Actor {
  login: string;
  __typename: string;
}
export const loginOf = ({ login, __typename }: Actor): string => (__typename === "Bot" ? `${login}[bot]` : login);

interface ReviewsReply {
  repository: {
    pullRequest: {
      reviewDecision: Reviews["decision"];
      reviewRequests: { totalCount: number };
      author: Actor | null;
      assignees: { nodes: { login: string }[] };
      latestOpinionatedReviews: {
        nodes: { state: string; submittedAt: string | null; commit: { oid: string } | null; author: Actor | null }[];
      };
    };
  };
}

/** GitHub's types promise a repository, but a deleted fork has none. */
const isFork = ({ head, base }: Record<"head" | "base", { repo: { id: number } | null }>): boolean =>
  head.repo?.id !== base.repo?.id;

export class Pulls {
  private readonly reviewReads = new ReadAhead((number: number) => this.readReviews(number));
  private readonly reads = new ReadAhead((number: number) => this.read(number));

  constructor(private readonly client: Client) {}

  /** The pull requests into `base` whose merge commits are among `commits`. None of those is older than `since`. */
  async mergedAs(
    base: string,
    commits: string[],
    since: number,
  ): Promise<Pick<PullRequest, "author" | "head" | "headRef">[]> {
    const { octokit, repo } = this.client;
    const query = { ...repo, base, state: "closed", sort: "updated", direction: "desc", per_page: 100 } as const;
    const pulls = await this.reading(() =>
      octokit.paginate(octokit.rest.pulls.list, query, ({ data }, done) => {
        if (data.some(({ updated_at }) => Date.parse(updated_at) < since - CLOCK_SLACK)) done();
        return data;
      }),
    );
    const merged = pulls.flatMap(({ number, merged_at }) =>
      Date.parse(merged_at ?? "") >= since - CLOCK_SLACK ? number : [],
    );
    const mergedAs = await this.reading(() => mergeCommitsOf(this.client, merged));
    return pulls.flatMap(({ number, user, head }) =>
      user && commits.includes(mergedAs.get(number) ?? "")
        ? { author: user.login, head: head.sha, headRef: head.ref }
        : [],
    );
  }

  readAhead(number: number): Promise<void> {
    return this.reads.start(number);
  }

  async get(number: number): Promise<PullRequest> {
    const pull = await this.find(number);
    if (!pull) throw new NoSuchPull(number);
    return pull;
  }

  /** Undefined for one that is hidden: archived, or gone with its author's account. One 404 does not prove that. */
  async find(number: number): Promise<PullRequest | undefined> {
    const pull = await this.reads.get(number);
    if (pull) return pull;
    const isOpen = (await this.listOpen()).some((each) => each.number === number);
    const again = await this.read(number);
    if (again ?? !isOpen) return again;
    throw new UserError(`GitHub lists #${number} as open, and cannot find it.`, "Run this again in a few minutes.");
  }

  private async read(number: number): Promise<PullRequest | undefined> {
    const { octokit, repo } = this.client;
    const reply = await this.reading(() =>
      octokit.rest.pulls.get({ ...repo, pull_number: number }).catch(undefinedOn(404)),
    );
    if (!reply) return undefined;
    const { data } = reply;
    const closedAt = data.closed_at ? Date.parse(data.closed_at) : undefined;
    const mergeCommit = data.merged ? await this.reading(() => mergeCommitOf(this.client, number)) : undefined;
    // A new merge without its commit is one that GitHub is still recording, like those that it goes on calling open.
    const lags = data.merged && !mergeCommit && this.client.now() - (closedAt ?? 0) < LONGEST_LAG;
    return {
      number,
      state: lags ? "open" : data.merged ? "merged" : data.state,
      version: Date.parse(data.updated_at),
      author: data.user.login,
      byBot: data.user.type === "Bot",
      draft: data.draft ?? false,
      fork: isFork(data),
      stacked: "stack" in data && Boolean(data.stack),
      head: data.head.sha,
      headRef: data.head.ref,
      baseRef: data.base.ref,
      closedAt,
      mergeCommit,
      mergedBy: data.merged_by?.login,
      awaited: [
        ...(data.requested_reviewers ?? []).map(({ login }) => login),
        ...(data.requested_teams ?? []).map(({ slug }) => slug),
      ],
    };
  }

  async listOpen(): Promise<Pick<PullRequest, "number" | "head" | "baseRef" | "draft" | "fork" | "version">[]> {
    const { octokit, repo } = this.client;
    const pulls = await this.reading(() =>
      octokit.paginate(octokit.rest.pulls.list, { ...repo, state: "open", per_page: 100 }),
    );
    return pulls.map(({ number, head, base, draft = false, updated_at }) => ({
      ...{ number, head: head.sha, baseRef: base.ref, draft },
      ...{ fork: isFork({ head, base }), version: Date.parse(updated_at) },
    }));
  }

  /** The pull requests that were merged after `since`, in the order of their merges. */
  async listMerged(since: number): Promise<{ number: number; baseRef: string; closedAt: number }[]> {
    const { octokit, repo } = this.client;
    const query = { ...repo, state: "closed", sort: "updated", direction: "desc", per_page: 100 } as const;
    const pulls = await this.reading(() =>
      octokit.paginate(octokit.rest.pulls.list, query, ({ data }, done) => {
        if (data.some(({ updated_at }) => Date.parse(updated_at) <= since)) done();
        return data;
      }),
    );
    return pulls
      .map(({ number, base, merged_at }) => ({ number, baseRef: base.ref, closedAt: Date.parse(merged_at ?? "") }))
      .filter(({ closedAt }) => closedAt > since)
      .sort((a, b) => a.closedAt - b.closedAt);
  }

  /** Only the next call of `reviews` gets this answer, so the one just before a claim is always fresh. */
  readReviewsAhead(number: number): Promise<void> {
    return this.reviewReads.start(number);
  }

  reviews(number: number): Promise<Reviews> {
    return this.reviewReads.get(number);
  }

  /** Nobody can tell any more whether a hidden pull request was approved, so it counts as lacking a review. */
  private async readReviews(number: number): Promise<Reviews> {
    const { octokit, repo } = this.client;
    const reply = await this.reading(() =>
      octokit.graphql.paginate<ReviewsReply>(REVIEWS, { ...repo, number }).catch((error: unknown) => {
        if (!isNotFound(error)) throw error;
      }),
    );
    if (!reply) return { decision: "REVIEW_REQUIRED", latest: [] };
    const { reviewDecision, reviewRequests, latestOpinionatedReviews, author, assignees } =
      reply.repository.pullRequest;
    const prompters = author && COPILOT.test(loginOf(author)) ? assignees.nodes.map(({ login }) => login) : [];
    const latest = latestOpinionatedReviews.nodes.flatMap(({ state, submittedAt, commit, author }) =>
      author && submittedAt && (state === "APPROVED" || state === "CHANGES_REQUESTED")
        ? { login: loginOf(author), approved: state === "APPROVED", at: Date.parse(submittedAt), commit: commit?.oid }
        : [],
    );
    return { decision: reviewDecision, latest, prompters, requests: reviewRequests.totalCount };
  }

  async merge(number: number, sha: string, merge_method: "merge" | "squash" | "rebase"): Promise<Merged> {
    const { octokit, repo } = this.client;
    const merge = () => octokit.rest.pulls.merge({ ...repo, pull_number: number, sha, merge_method, ...ONCE });
    const attempt = async (count: number): Promise<Merged> => {
      try {
        return { kind: "merged", commit: (await this.client.needing("contents: write", merge)).data.sha };
      } catch (error) {
        const status = statusOf(error);
        if (!(error instanceof Error) || status === undefined) throw error;
        // The merge may have happened, and only its reply been lost.
        const { mergeCommit, state } = await this.get(number);
        if (mergeCommit) return { kind: "merged", commit: mergeCommit };
        const isTransient = state === "open" && (status >= 500 || NOT_YET.test(error.message));
        if (isTransient && count <= MERGE_RETRIES) throw new MergeLater();
        return { kind: "declined", why: error.message };
      }
    };
    return pRetry(attempt, {
      retries: MERGE_RETRIES,
      minTimeout: 1000,
      shouldRetry: ({ error }) => error instanceof MergeLater,
    });
  }

  /** Finds the branch's open pull request, or opens one. */
  async propose(
    head: string,
    base: string,
    { title, body }: { title: string; body: string },
  ): Promise<{ number: number } | { declined: string }> {
    const { octokit, repo, scrubber } = this.client;
    const find = async () =>
      (await octokit.rest.pulls.list({ ...repo, head: `${repo.owner}:${head}`, state: "open" })).data.find(
        (pull) => pull.head.ref === head,
      );
    const create = async () =>
      (
        await octokit.rest.pulls.create({
          ...repo,
          head,
          base,
          title: scrubber.scrubOutgoing(title),
          body: scrubber.scrubOutgoing(body),
          ...ONCE,
        })
      ).data;
    try {
      return (await find()) ?? (await this.client.createOnce<{ number: number }>(create, find));
    } catch (error) {
      if (!(error instanceof Error) || ![403, 422].includes(statusOf(error) ?? 0)) throw error;
      return { declined: error.message };
    }
  }

  private reading<T>(call: () => Promise<T>): Promise<T> {
    return this.client.needing("pull-requests: write", call);
  }
}
