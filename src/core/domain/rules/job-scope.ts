import * as z from "zod";
import type { Stack } from "../stacks/stack.js";
import { select } from "./selection.js";

/** The stacks that one of several jobs is for: as a person selects them, by exact name, or by GitHub environment. */
export const JobScope = z.union([
  z.strictObject({ words: z.array(z.string()) }),
  z.strictObject({ stacks: z.array(z.string()) }),
  z.strictObject({ environment: z.string() }),
]);
export type JobScope = z.infer<typeof JobScope>;

export const jobEnvironmentOf = ({ githubEnvironment }: Stack): string => githubEnvironment ?? "default";

/** Which of `stacks` are in the job's scope. A selection that matches none of `others` either is a typo, and throws. */
export function stacksInScope(scope: JobScope | undefined, stacks: Stack[], others: Stack[]): string[] {
  const names = stacks.map(({ name }) => name);
  if (!scope || names.length === 0) return names;
  if ("environment" in scope)
    return stacks.filter((stack) => jobEnvironmentOf(stack) === scope.environment).map(({ name }) => name);
  const chosen = new Set("stacks" in scope ? scope.stacks : select(scope, [...stacks, ...others]));
  return names.filter((name) => chosen.has(name));
}

/** The GitHub environment that a job was started for, if its scope is one. */
export const environmentOfScope = (scope: JobScope | undefined): string | undefined =>
  scope && "environment" in scope ? scope.environment : undefined;

/** Whether this is the one job that a train or a sandbox gets where jobs are split. */
export const isWholeJob = (scope: JobScope | undefined): boolean =>
  scope !== undefined && "words" in scope && scope.words.length === 0;

/** For a job that may run no engine: no stack has this GitHub environment. */
export const NO_ENVIRONMENT: JobScope = { environment: "" };

/** Whether a workflow's `stacks` input leaves this stack to another of its jobs, which gets the same event. */
export const isAnotherJobs = (scope: JobScope | undefined, stack: Stack, all: Stack[]): boolean =>
  scope !== undefined && "words" in scope && !select(scope, all).includes(stack.name);
