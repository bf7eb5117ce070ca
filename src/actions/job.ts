import * as z from "zod";
import type { Environment } from "../core/adapters/process.js";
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

/** The runner's token and command files, and the variables that would make an engine log values in clear. */
const WITHHELD = /^(TF_LOG|ACTIONS_(RUNTIME|RESULTS|CACHE)_)|^GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)$/;

const OWN_INPUTS = Object.values(INPUTS).flatMap(({ shape }) =>
  Object.keys(shape).map((name) => `INPUT_${name.toUpperCase()}`),
);

/** For the engine and users' steps. `secrets` are withheld too, under whatever name the workflow has passed them. */
export function childEnvironment(secrets: string[]): Environment {
  const passes = ([name, value = ""]: [string, string | undefined]) =>
    !WITHHELD.test(name) && !OWN_INPUTS.includes(name) && !secrets.some((secret) => value.includes(secret));
  return { ...Object.fromEntries(Object.entries(process.env).filter(passes)), TF_IN_AUTOMATION: "1" };
}
