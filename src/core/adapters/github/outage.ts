import type { getOctokit } from "@actions/github";
import { RequestError } from "@octokit/request-error";
import { UserError } from "../../domain/user-error.js";

/** What Octokit and its plugins add to an error. A failed connection has the status 500 and no response. */
interface Failure extends Error {
  status?: number;
  response?: { headers: Record<string, string | number | undefined> };
}

/** A `UserError` that keeps the HTTP status, by which callers decide whether to retry. */
class Outage extends UserError {
  readonly status: number | undefined;

  constructor(problem: string, remedy: string, cause: Failure) {
    super(problem, remedy, { cause });
    this.status = cause.status;
  }
}

/**
 * If the connection breaks or stalls after a reply's headers, Octokit reports success with an empty body, which
 * `paginate` reads as an empty list. This plugin makes that a failed connection. It must come before the retry plugin.
 */
export function failOnLostBody({ hook }: Pick<ReturnType<typeof getOctokit>, "hook">): void {
  hook.after("request", ({ status, headers, data }, request) => {
    const hasBody = (status === 200 || status === 201) && String(headers["content-length"]) !== "0";
    const isEmpty = data === "" || (data as Partial<ArrayBuffer> | null)?.byteLength === 0;
    if (hasBody && isEmpty) throw new RequestError("The reply's body was lost.", 500, { request });
  });
}

/** Explains a failure that outlasted the retries. The original message can be a page of HTML, or hold a signed URL. */
export function inWords(error: Failure, call: string): Error {
  const { status = 0, response } = error;
  if (status === 429 || (status < 500 && /rate limit/i.test(error.message))) {
    const { "x-ratelimit-remaining": left, "x-ratelimit-reset": reset } = response?.headers ?? {};
    const time = left === "0" && new Date(Number(reset) * 1000).toUTCString();
    return new Outage(
      "GitHub's rate limit, which all of this repository's workflows share, is used up, so a gate that has gone stale may still be green.",
      `Run this again ${time ? `after ${time}` : "in a few minutes"}.`,
      error,
    );
  }
  if (status === 401) {
    return new Outage(
      "GitHub does not accept the token. A GitHub App's token expires after an hour.",
      "Run this again, with a token that is made just before planlock's step.",
      error,
    );
  }
  if (status < 500) return error;
  return new Outage(
    response ? `GitHub answered \`${call}\` with the status ${status}.` : `GitHub did not answer \`${call}\`.`,
    "Run this again. If it stays, see githubstatus.com, and check the runner's network and proxy.",
    error,
  );
}
