import { getOctokit } from "@actions/github";
import { paginateGraphQL, type paginateGraphQLInterface } from "@octokit/plugin-paginate-graphql";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import Bottleneck from "bottleneck";
import pRetry from "p-retry";
import type { Scrubber } from "../../domain/scrubber.js";
import { UserError } from "../../domain/user-error.js";
import { Tokens } from "../tokens.js";
import { Budget } from "./budget.js";
import { failOnLostBody, inWords } from "./outage.js";

const API_VERSION = "2026-03-10";
const LONGEST_WAIT_SECONDS = 15 * 60;
const WRITES_AT_ONCE = 4;
const FIELDS_PER_QUERY = 25;
const VIEWER = "{ viewer { login } }";
const ACTIONS_BOT = "github-actions";

export interface Connection {
  token: string;
  /** Takes over once `token` has expired. */
  spareToken?: string;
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

/** Whether a GraphQL query has failed because something that it names does not exist, or is hidden. */
export const isNotFound = (error: unknown): boolean =>
  (error as { errors?: { type?: string }[] }).errors?.some(({ type }) => type === "NOT_FOUND") ?? false;

/** Turns retries off. Spread it into a request that creates something, since a retry could create a duplicate. */
export const ONCE = { request: { retries: 0 } };

/** What the GitHub adapters share: the connection, its retries, GitHub's clock and the scrubber. */
export class Client {
  readonly octokit: ReturnType<typeof getOctokit> & paginateGraphQLInterface;
  readonly repo: { owner: string; repo: string };
  readonly budget = new Budget();
  private skew: number | undefined;
  private viewer: Promise<string> | undefined;

  constructor(
    { token, spareToken, apiUrl, owner, repo }: Connection,
    readonly scrubber: Scrubber,
  ) {
    const waitItOut = (seconds: number, _request: unknown, _octokit: unknown, retries: number) =>
      seconds <= LONGEST_WAIT_SECONDS && retries < 5;
    // The throttling plugin waits seconds between writes. A run makes few, so that would only hold locks longer.
    const unpaced = new Bottleneck.Group({ maxConcurrent: WRITES_AT_ONCE });
    const throttle = {
      onRateLimit: waitItOut,
      onSecondaryRateLimit: waitItOut,
      write: unpaced,
      notifications: unpaced,
    };
    this.repo = { owner, repo };
    const plugins = [failOnLostBody, retry, throttling, paginateGraphQL];
    const options = { baseUrl: apiUrl, throttle, authStrategy: () => signingWith(new Tokens(token, spareToken)) };
    // The type that `getOctokit` returns leaves out what plugins add.
    this.octokit = getOctokit(token, options, ...plugins) as Client["octokit"];
    this.octokit.hook.before("request", (request) => {
      request.headers["x-github-api-version"] = API_VERSION;
    });
    this.octokit.hook.after("request", ({ headers }) => {
      this.note(headers);
    });
    this.octokit.hook.error("request", (error, { method, url }) => {
      this.note("response" in error ? error.response?.headers : undefined);
      throw inWords(error, `${method} ${url}`);
    });
  }

  /** GitHub's time. Approvals are dated by it, and runners' clocks need not agree with it or with each other. */
  now(): number {
    return Date.now() + (this.skew ?? 0);
  }

  /** Any answer tells GitHub's time. This asks for one that costs nothing of the REST API's budget. */
  async readClock(): Promise<void> {
    await Promise.allSettled([this.octokit.graphql(VIEWER)]);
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

  /**
   * Reads one field of the repository for many values of its `argument`, in few GraphQL queries. A value is left out if
   * it could not be read, and the caller then reads it alone.
   */
  async readMany<Key, Value>(
    { field, argument, type, selection }: Record<"field" | "argument" | "type" | "selection", string>,
    keys: Key[],
  ): Promise<Map<Key, Value>> {
    const found = new Map<Key, Value>();
    for (let from = 0; from < keys.length; from += FIELDS_PER_QUERY) {
      const some = keys.slice(from, from + FIELDS_PER_QUERY).map((key, index) => [`k${index}`, key] as const);
      const query = `query ($owner: String!, $repo: String!, ${some.map(([name]) => `$${name}: ${type}`).join(", ")}) {
        repository(owner: $owner, name: $repo) {
          ${some.map(([name]) => `${name}: ${field}(${argument}: $${name}) { ${selection} }`).join("\n")}
        }
      }`;
      const reply = await this.octokit
        .graphql<{ repository: Record<string, Value | null> }>(query, { ...this.repo, ...Object.fromEntries(some) })
        .catch(() => undefined);
      for (const [name, key] of some) if (reply?.repository[name]) found.set(key, reply.repository[name]);
    }
    return found;
  }

  /** Anybody can type a marker, so only what this token's account wrote counts as planlock's. */
  async ours<T extends { user: { login: string } | null }>(items: T[]): Promise<T[]> {
    const authorOf = ({ user }: T) => user?.login.replace(/\[bot]$/, "");
    if (items.every((item) => authorOf(item) === ACTIONS_BOT)) return items;
    this.viewer ??= this.octokit
      .graphql<{ viewer: { login: string } }>(VIEWER)
      .then(({ viewer }) => viewer.login.replace(/\[bot]$/, ""));
    const authors: unknown[] = [ACTIONS_BOT, await this.viewer];
    return items.filter((item) => authors.includes(authorOf(item)));
  }

  private note(headers: Record<string, string | number | undefined> = {}): void {
    this.budget.note(headers);
    if (headers.date) this.skew = Math.max(this.skew ?? -Infinity, Date.parse(String(headers.date)) - Date.now());
  }
}

interface Unsigned {
  headers: Record<string, unknown>;
}

/** An authentication strategy for Octokit. A request that meets an expired token is sent again with the other. */
function signingWith(tokens: Tokens) {
  const hook = (send: (request: Unsigned) => Promise<unknown>, request: Unsigned) => {
    const sendWith = (token: string) =>
      send({ ...request, headers: { ...request.headers, authorization: `token ${token}` } });
    const token = tokens.current;
    return sendWith(token).catch((error: unknown) => {
      if (statusOf(error) !== 401 || !tokens.refused(token)) throw error;
      return sendWith(tokens.current);
    });
  };
  return { hook };
}

/** For a `catch`: a commit that GitHub has dropped after a force push can have no deployment, status or check run. */
export function undefinedIfCommitIsGone(error: unknown): undefined {
  if (error instanceof Error && /No (ref|commit) found/.test(error.message)) return undefined;
  throw error;
}
