// GitHub's API and git, with the job's token.
import { execFile } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

const { GITHUB_API_URL, GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_WORKFLOW_REF, INPUT_PATIENCE } = process.env;

export const TOKEN = process.env["INPUT_GITHUB-TOKEN"];
export const BOT = "github-actions[bot]";
export const REMOTE = `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}.git`;

/** `route` is a method and a path within the repository. Any status is an answer. */
export async function ask(route, json) {
  const [method, path = ""] = route.split(" ");
  const response = await fetch(`${GITHUB_API_URL}/repos/${GITHUB_REPOSITORY}${path}`, {
    method,
    headers: {
      authorization: `Bearer ${TOKEN}`,
      "content-type": "application/json",
      "x-github-api-version": "2026-03-10",
    },
    body: JSON.stringify(json),
    signal: AbortSignal.timeout(60_000),
  });
  const { ok, status, headers } = response;
  const text = await response.text();
  const body = text && headers.get("content-type")?.includes("json") ? JSON.parse(text) : text;
  return { ok, status, headers, body, said: `\`${route}\` got ${status} ${body?.message ?? ""}`.trim() };
}

/** Returns the body, and throws unless the request succeeded. */
export async function api(route, json) {
  const { ok, body, said } = await ask(route, json);
  if (!ok) throw new Error(said);
  return body;
}

/** Returns the first thing that `look` finds. A look that fails is tried again, like one that finds nothing. */
export async function waitFor(what, look) {
  const deadline = Date.now() + Number(INPUT_PATIENCE) * 1000;
  for (let pause = 250; ; pause = Math.min(pause * 1.5, 10_000)) {
    const { value, reason } = (await Promise.allSettled([look()]))[0];
    if (value) return value;
    if (Date.now() >= deadline) throw new Error(`Waited ${INPUT_PATIENCE} s for ${what}. ${reason?.message ?? ""}`);
    await setTimeout(pause);
  }
}

/** The latest runs of this workflow that a job's token started. */
export async function wokenRuns() {
  const { workflow_runs } = await api("GET /actions/runs?event=workflow_dispatch&per_page=100");
  const isOurs = ({ path }) => GITHUB_WORKFLOW_REF.startsWith(`${GITHUB_REPOSITORY}/${path.split("@")[0]}@`);
  return workflow_runs.filter((run) => isOurs(run) && run.actor.login === BOT);
}

const GIT_ENV = {
  ...process.env,
  GIT_TERMINAL_PROMPT: "0",
  GIT_CONFIG_COUNT: "1",
  GIT_CONFIG_KEY_0: `http.${GITHUB_SERVER_URL}/.extraheader`,
  GIT_CONFIG_VALUE_0: `Authorization: Basic ${btoa(`x-access-token:${TOKEN}`)}`,
  ...{ GIT_AUTHOR_NAME: "planlock", GIT_AUTHOR_EMAIL: "planlock@invalid" },
  ...{ GIT_COMMITTER_NAME: "planlock", GIT_COMMITTER_EMAIL: "planlock@invalid" },
};

export const git = async (cwd, ...args) =>
  (await promisify(execFile)("git", args, { cwd, env: GIT_ENV, timeout: 120_000 })).stdout.trim();
