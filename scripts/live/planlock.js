// Runs planlock's bundles as a runner would: each time in a checkout of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { api, git, TOKEN } from "./github.js";

const { GITHUB_WORKSPACE, RUNNER_TEMP } = process.env;

/** The plans hold nothing secret, and two runs must agree on the key, so it is public. */
const KEY = btoa("the live check's key is public.!");

/** A cancel signals this process alone, and no child may outlive it to write after the clean-up. */
const cancel = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => (cancel.abort(), process.exit(1)));

/** Returns the outputs `result` and `summary`. Throws if planlock could not do its work, which settles nothing. */
export async function planlock(action, event, payload, inputs = {}) {
  const folder = mkdtempSync(join(RUNNER_TEMP, "live-"));
  const [workspace, eventFile, output, summary] = ["work", "event", "output", "summary"].map((it) => join(folder, it));
  await git(folder, "clone", "--quiet", GITHUB_WORKSPACE, workspace);
  writeFileSync(eventFile, JSON.stringify(payload));
  for (const file of [output, summary]) writeFileSync(file, "");

  const given = { engine: "tofu", "encryption-key": KEY, "github-token": TOKEN, "job-token": TOKEN, ...inputs };
  const env = {
    ...process.env,
    ...Object.fromEntries(Object.entries(given).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value])),
    ...{ GITHUB_EVENT_NAME: event, GITHUB_EVENT_PATH: eventFile, GITHUB_OUTPUT: output, GITHUB_STEP_SUMMARY: summary },
    ...{ GITHUB_WORKSPACE: workspace, RUNNER_TEMP: folder },
  };
  const child = spawn(process.execPath, [join(GITHUB_WORKSPACE, "dist", `${action}.js`)], {
    ...{ cwd: workspace, env, stdio: ["ignore", "pipe", "inherit"] },
    ...{ signal: cancel.signal, killSignal: "SIGKILL" },
  });
  const [log] = await Promise.all([text(child.stdout), once(child, "close")]);
  console.log(log);

  const blocks = readFileSync(output, "utf8").matchAll(/^(.+)<<(.+)\n([^]*?)\n\2$/gm);
  const outputs = Object.fromEntries([...blocks].map(([, name, , value]) => [name, value]));
  if ([undefined, "error", "interrupted"].includes(outputs.result))
    throw new Error(`planlock failed. ${outputs.summary ?? "See the log."}`);
  return { ...outputs, said: `planlock's result was \`${outputs.result}\`. ${outputs.summary}` };
}

/** A bot's comment is no command, so planlock is handed this one as if whoever started the check had written it. */
export async function command(number, name) {
  const comment = await api(`POST /issues/${number}/comments`, { body: `planlock ${name}` });
  const issue = { number, pull_request: {} };
  return planlock("root", "issue_comment", {
    action: "created",
    issue,
    comment: { ...comment, user: { type: "User" } },
  });
}
