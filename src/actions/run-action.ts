import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as core from "@actions/core";
import { basicCredentials } from "../core/adapters/git/remote.js";
import { Log } from "../core/adapters/log.js";
import { keysIn } from "../core/adapters/vault/keyring.js";
import { credentialsIn } from "../core/domain/credentials.js";
import { explain } from "../core/domain/render/refusals.js";
import type { Action } from "../core/domain/rules/actions.js";
import { encodeRequest, variablesHiding } from "../core/domain/rules/job-outputs.js";
import { RESULTS, type Done } from "../core/domain/rules/outcome.js";
import { requestFrom, splitOf, type Request } from "../core/domain/rules/request.js";
import { renderStackOutcomes } from "../core/domain/rules/stack-outcomes.js";
import { Scrubber } from "../core/domain/scrubber.js";
import { fitBytes } from "../core/domain/text/markdown.js";
import { prose, sentence } from "../core/domain/text/prose.js";
import { UserError } from "../core/domain/user-error.js";
import type { AllPorts } from "../core/flows/ports.js";
import { driftRequest } from "./drift-request.js";
import { readInputs, readMaxJobs } from "./inputs.js";
import { readEvent, readJobVariables, type JobVariables } from "./job.js";

const RUNS_STACKS: Action[] = ["root", "plan", "report", "apply-saved-plan", "drift-check"];
const TOKEN_INPUTS = ["github-token", "job-token", "modules-token", "teams-token"];

/** Parses every input before any work, sets the outputs, and is the only caller of `setFailed`. */
export async function runAction(action: Action): Promise<void> {
  const scrubber = jobScrubber();
  const results: AllPorts["results"] = new Map();
  const {
    result,
    summary,
    page,
    outputs = {},
  } = await perform(action, scrubber, results).catch((error: unknown) => failure(error, scrubber));

  const said = fitBytes(scrubber.scrubOutgoing(summary), 4000);
  core.setOutput("result", result);
  core.setOutput("summary", said);
  // An apply that is followed by an error has still happened.
  if (RUNS_STACKS.includes(action))
    core.setOutput(
      "stacks",
      renderStackOutcomes(results, (text) => scrubber.scrubOutgoing(text)),
    );
  for (const [name, value] of Object.entries(outputs)) core.setOutput(name, scrubber.scrubOutgoing(value));
  if (result !== "ignored") await core.summary.addRaw(scrubber.scrubOutgoing(page ?? prose(said)), true).write();
  // An annotation is one line of the runner's protocol, in which a legacy command would still be obeyed.
  if (RESULTS[result].fails) core.setFailed(said.replaceAll("##[", "## ["));
  else new Log(scrubber).info(said);
}

async function perform(action: Action, scrubber: Scrubber, results: AllPorts["results"]): Promise<Done> {
  if (action === "discover") return discover();
  // A matrix that is never set would fail the whole workflow's parsing of it.
  if (action === "lock-acquire") setMatrices({});
  const inputs = readInputs(action);
  const variables = readJobVariables();
  const request =
    action === "drift-check" ? driftRequest(inputs, variables) : (inputs.request ?? (await requestOfEvent(variables)));
  const handOn = (request: object) => action === "lock-acquire" && core.setOutput("request", encodeRequest(request));
  handOn(request);
  if (request.kind === "nothing") return { result: "ignored", summary: request.why };
  // A fork's token can write nothing, so the job's log and summary are all that can report the refusal.
  if (request.kind === "fork") return { result: "refused", summary: sentence(explain(request)) };

  const scratch = mkdtempSync(join(variables.RUNNER_TEMP, "planlock-"));
  try {
    // Most comments are not commands, and are dismissed before the bulk of the code is loaded.
    const { wireAndServe } = await import("./wire.js");
    const done = await wireAndServe({ inputs, variables, scrubber, scratch, results }, action, request);
    const split = splitOf(request) && { split: { ...splitOf(request), ...done.jobs?.split } };
    handOn({ ...request, ...split, ...(done.pinned && { pinned: done.pinned }) });
    if (done.jobs) setMatrices(done.jobs);
    if (done.jobs) warnOfMasks(done.jobs, new Log(scrubber));
    return done;
  } finally {
    // The scratch folder holds plans in clear.
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function discover(): Promise<Done> {
  const split = { maxJobs: readMaxJobs() };
  const request = await requestOfEvent(readJobVariables());
  core.setOutput("request", encodeRequest({ ...request, split }));
  if (request.kind === "fork") return { result: "refused", summary: sentence(explain(request)) };
  return request.kind === "nothing"
    ? { result: "ignored", summary: request.why }
    : { result: "dispatched", summary: `The event is a ${request.kind}.` };
}

/** Like the request, the matrices hold only what anybody can read in the repository, and a mask would corrupt them. */
function setMatrices({ plan = [], apply = [] }: NonNullable<Done["jobs"]>): void {
  core.setOutput("plan-matrix", JSON.stringify(plan));
  core.setOutput("apply-matrix", JSON.stringify(apply));
}

/** GitHub's own warning names neither the secret nor a remedy. */
function warnOfMasks({ plan = [], apply = [] }: NonNullable<Done["jobs"]>, log: Log): void {
  for (const name of variablesHiding(JSON.stringify([...plan, ...apply]), process.env))
    log.warn(
      `If ${name} is a secret, GitHub drops this job's matrices, which contain one of its lines. Give it only to the jobs that need it, or store it as one line.`,
    );
}

async function requestOfEvent(v: JobVariables): Promise<Request> {
  const payload = await readEvent(v);
  // Whoever re-runs a command gives it anew, with their own role.
  const isCommand = ["issue_comment", "workflow_dispatch"].includes(v.GITHUB_EVENT_NAME);
  return requestFrom(v.GITHUB_EVENT_NAME, payload, (isCommand && v.GITHUB_TRIGGERING_ACTOR) || v.GITHUB_ACTOR);
}

/** Made before the inputs are checked, since an error about them must be scrubbed too. */
function jobScrubber(): Scrubber {
  const tokens = [...new Set(TOKEN_INPUTS.map((name) => core.getInput(name)))].filter(Boolean);
  const own = [...tokens, ...tokens.map(basicCredentials), ...keysIn(core.getInput("encryption-key"))];
  for (const secret of own) core.setSecret(secret);
  return new Scrubber([...own, ...credentialsIn(process.env)]);
}

function failure(error: unknown, scrubber: Scrubber): Done {
  if (error instanceof UserError) return { result: "error", summary: sentence(error.problem) };
  new Log(scrubber).info(scrubber.scrub(error instanceof Error ? (error.stack ?? error.message) : String(error)));
  return { result: "error", summary: `planlock stopped at an unexpected error: ${scrubber.scrub(String(error))}` };
}
