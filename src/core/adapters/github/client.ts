import { getOctokit } from "@actions/github";
import { paginateGraphQL, type paginateGraphQLInterface } from "@octokit/plugin-paginate-graphql";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import Bottleneck from "bottleneck";
import pRetry from "p-retry";
import type { Scrubber } from "../../domain/scrubber.js";
import { UserError } from "../../domain/user-error.js";
import { failOnLostBody, inWords } from "./outage.js";

const LONGEST_WAIT_SECONDS = 15 * 60;
const ACTIONS_BOT = "github-actions";

export interface Connection {
  token: string;
  apiUrl: string;
  owner: string;
  repo: string;
}

export const statusOf = (error: unknown): number | undefined =>
  error instanceof Error && "status" in error && typeof error.status === "number" ? error.status : undefined;

/** For `.catch`: turns these HTTP statuses into undefined, and rethrows every other error. */
export const undefinedOn =
  (...statuses: number[]) =>
  (error: unknown): undefined => {
    if (!statuses.includes(statusOf(error) ?? 0)) throw error;
  };

/** Turns retries off. Spread it into a request that creates something, since a retry could create a duplicate. */
export const ONCE = { request: { retries: 0 } };

/** What the GitHub adapters share: the connection, its retries, GitHub's clock and the scrubber. */
export class Client {
  readonly octokit: ReturnType<typeof getOctokit> & paginateGraphQLInterface;
  readonly repo: { owner: string; repo: string };
  private skew: number | undefined;
  private viewer: Promise<string> | undefined;

  constructor(
    { token, apiUrl, owner, repo }: Connection,
    readonly scrubber: Scrubber,
  ) {
    const waitItOut = (seconds: number, _request: unknown, _octokit: unknown, retries: number) =>
      seconds <= LONGEST_WAIT_SECONDS && retries < 5;
    // The throttling plugin waits seconds between writes. A run makes few, so that would only hold locks longer.
    const unpaced = new Bottleneck.Group({ maxConcurrent: 1 });
    const throttle = {
      onRateLimit: waitItOut,
      onSecondaryRateLimit: waitItOut,
      write: unpaced,
      notifications: unpaced,
    };
    this.repo = { owner, repo };
    const plugins = [failOnLostBody, retry, throttling, paginateGraphQL];
    // The type that `getOctokit` returns leaves out what plugins add.
    this.octokit = getOctokit(token, { baseUrl: apiUrl, throttle }, ...plugins) as Client["octokit"];
    this.octokit.hook.before("request", (request) => {
      request.headers["x-github-api-version"] = "2022-11-28";
    });
    this.octokit.hook.after("request", ({ headers }) => {
      if (headers.date) this.skew = Math.max(this.skew ?? -Infinity, Date.parse(headers.date) - Date.now());
    });
    this.octokit.hook.error("request", (error, { method, url }) => {
      throw inWords(error, `${method} ${url}`);
    });
  }

  /** GitHub's time. Approvals are dated by it, and runners' clocks need not agree with it or with each other. */
  now(): number {
    return Date.now() + (this.skew ?? 0);
  }

  /** Turns GitHub's bare refusal into one that names the permission. */
  async needing<T>(permission: string, call: () => Promise<T>): Promise<T> {
    try {
      return await call();
    } catch (cause) {
      if (!(cause instanceof Error) || !/not accessible by/i.test(cause.message)) throw cause;
      throw new UserError(
        `This job's token lacks the \`${permission}\` permission.`,
        `Add \`${permission}\` to the job's \`permissions\`.`,
        { cause },
      );
    }
  }

  /** Retries server errors, for calls that bypass the retry plugin or turn it off with `ONCE`. */
  retrying<T>(call: (attempt: number) => Promise<T>): Promise<T> {
    return pRetry(call, { retries: 3, minTimeout: 500, shouldRetry: ({ error }) => (statusOf(error) ?? 0) >= 500 });
  }

  /** A failed request may have created the object all the same, so `find` looks for it before each retry. */
  createOnce<T>(create: () => Promise<T>, find: () => Promise<T | undefined>): Promise<T> {
    return this.retrying(async (attempt) => (attempt > 1 ? await find() : undefined) ?? create());
  }

  /** Anybody can type a marker, so only what this token's account wrote counts as planlock's. */
  async ours<T extends { user: { login: string } | null }>(items: T[]): Promise<T[]> {
    const authorOf = ({ user }: T) => user?.login.replace(/\[bot]$/, "");
    if (items.every((item) => authorOf(item) === ACTIONS_BOT)) return items;
    this.viewer ??= this.octokit
      .graphql<{ viewer: { login: string } }>("{ viewer { login } }")
      .then(({ viewer }) => viewer.login.replace(/\[bot]$/, ""));
    const authors: unknown[] = [ACTIONS_BOT, await this.viewer];
    return items.filter((item) => authors.includes(authorOf(item)));
  }
}

/** For a `catch`: a commit that GitHub has dropped after a force push can have no deployment, status or check run. */
export function undefinedIfCommitIsGone(error: unknown): undefined {
  if (error instanceof Error && /No (ref|commit) found/.test(error.message)) return undefined;
  throw error;
}
