import { randomBytes } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { ifAbsent } from "../core/adapters/absent.js";
import type { Environment } from "../core/adapters/process.js";
import { Job } from "../core/domain/ledger/references.js";
import { UserError } from "../core/domain/user-error.js";
import { INPUTS } from "./inputs.js";

/** What the runner tells a job about itself. */
const JobVariables = z.object({
  GITHUB_ACTION_REPOSITORY: z.string().optional(),
  GITHUB_ACTOR: z.string(),
  GITHUB_TRIGGERING_ACTOR: z.string().optional(),
  GITHUB_API_URL: z.string(),
  GITHUB_SERVER_URL: z.string(),
  GITHUB_EVENT_NAME: z.string(),
  GITHUB_EVENT_PATH: z.string(),
  GITHUB_REPOSITORY: z.string().regex(/^[^/]+\/[^/]+$/),
  GITHUB_RUN_ID: z.coerce.number(),
  GITHUB_RUN_ATTEMPT: z.coerce.number().default(1),
  GITHUB_JOB: z.string(),
  GITHUB_WORKFLOW_REF: z.string().default("planlock.yml"),
  GITHUB_WORKFLOW_SHA: z.string().optional(),
  GITHUB_WORKSPACE: z.string(),
  RUNNER_NAME: z.string().default(""),
  RUNNER_TEMP: z.string(),
  RUNNER_ENVIRONMENT: z.string().optional(),
  TF_WORKSPACE: z.string().optional(),
});
export type JobVariables = z.infer<typeof JobVariables>;

export function readJobVariables(): JobVariables {
  const { data, error } = JobVariables.safeParse(process.env);
  if (data) return data;
  const missing = error.issues.map(({ path }) => path.join());
  throw new UserError(`The runner did not set ${missing.join(", ")}.`, "Run this as a step of a GitHub Actions job.");
}

export const readEvent = async ({ GITHUB_EVENT_PATH }: JobVariables): Promise<unknown> =>
  JSON.parse(await readFile(GITHUB_EVENT_PATH, "utf8"));

/** Two runners of a run can have one name. So a job's first step draws an id, and leaves it for the job's other steps. */
export async function identifyJob(v: JobVariables): Promise<Job> {
  const file = join(v.RUNNER_TEMP, `planlock-job-${v.GITHUB_RUN_ID}-${v.GITHUB_RUN_ATTEMPT}`);
  const id = await readFile(file, "utf8").catch(ifAbsent(randomBytes(4).toString("hex")));
  await writeFile(file, id);
  return { run: v.GITHUB_RUN_ID, attempt: v.GITHUB_RUN_ATTEMPT, job: v.GITHUB_JOB, runner: v.RUNNER_NAME, id };
}

/** The runner's token and command files, and the variables that would make an engine log values in clear. */
const WITHHELD = /^(TF_LOG|ACTIONS_(RUNTIME|RESULTS|CACHE)_)|^GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)$/;

const OWN_INPUTS = Object.values(INPUTS).flatMap(({ shape }) =>
  Object.keys(shape).map((name) => `INPUT_${name.toUpperCase()}`),
);

/** Withholds secrets, under whatever names the workflow has passed them. */
export const withoutSecrets = (secrets: string[], env: Environment): Environment =>
  Object.fromEntries(Object.entries(env).filter(([, value = ""]) => !secrets.some((secret) => value.includes(secret))));

/** For the engine and users' steps. */
export function childEnvironment(secrets: string[]): Environment {
  const passes = ([name]: [string, unknown]) => !WITHHELD.test(name) && !OWN_INPUTS.includes(name);
  return {
    ...withoutSecrets(secrets, Object.fromEntries(Object.entries(process.env).filter(passes))),
    TF_IN_AUTOMATION: "1",
  };
}
