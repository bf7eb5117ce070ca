// What the rest of CI says of a commit.
import type { OtherCheck } from "./requirements.js";

/** A status or a check run. It has no conclusion while it is pending. `run` is set on a workflow's job. */
export interface ReportedCheck {
  name: string;
  conclusion: string | null;
  run?: number;
}

export interface WorkflowRun {
  id: number;
  name: string;
  file: string;
  event: string;
  conclusion: string | null;
}

export interface CheckFacts {
  reported: ReportedCheck[];
  runs: WorkflowRun[];
  /** The files of planlock's workflows. Another scope speaks through the gate, and each would wait for the other. */
  ours: string[];
  /** The checks that the branch's rules require of a pull request. */
  required: string[];
  isOnBranch: boolean;
}

const PASSED = ["success", "neutral", "skipped"];

/** A run for one of these is filed under a branch's tip, and says nothing of that commit. A drift check is one. */
const NOT_OF_THE_COMMIT = ["schedule", "workflow_dispatch", "repository_dispatch", "issue_comment"];

const isPlanlocks = (name: string): boolean => /^planlock\/(plan$|gate($|\/))/i.test(name);

function stateOf(conclusion: string | null): OtherCheck["state"] {
  if (conclusion === null) return "pending";
  return PASSED.includes(conclusion) ? "passed" : "failed";
}

const successorsOf = ({ id, file, event }: WorkflowRun, runs: WorkflowRun[]): WorkflowRun[] =>
  runs.filter((later) => later.id > id && later.file === file && later.event === event);

/** GitHub's page drops a run's failed and cancelled jobs once a later run has a verdict, but its API keeps them. */
const isReplaced = (run: WorkflowRun, runs: WorkflowRun[]): boolean =>
  successorsOf(run, runs).some(({ conclusion }) => conclusion === "success" || conclusion === "failure");

export function otherChecks({ reported, runs, ours, required, isOnBranch }: CheckFacts): OtherCheck[] {
  // On a branch, `dynamic` runs are Dependabot's updates and GitHub's own scans.
  const unrelated = isOnBranch ? [...NOT_OF_THE_COMMIT, "dynamic"] : NOT_OF_THE_COMMIT;
  const ignored = runs.filter(
    (run) => ours.includes(run.file) || unrelated.includes(run.event) || isReplaced(run, runs),
  );
  const counted = reported.filter(({ run }) => !ignored.some(({ id }) => id === run));
  // A run has no job while it waits for its turn or for approval, between two of its jobs, and if its file is invalid.
  const unexplained = runs.filter(
    (run) =>
      !ignored.includes(run) &&
      stateOf(run.conclusion) !== "passed" &&
      // A concurrency group cancels a run that waits as soon as a later one comes.
      !(run.conclusion === "cancelled" && successorsOf(run, runs).length > 0) &&
      !counted.some((job) => job.run === run.id && stateOf(job.conclusion) === stateOf(run.conclusion)),
  );
  const absent = absentFrom(reported, required).map((name) => ({ name, conclusion: null }));
  return [...counted, ...unexplained, ...absent].flatMap(({ name, conclusion }) =>
    isPlanlocks(name) ? [] : { name, state: stateOf(conclusion) },
  );
}

const absentFrom = (reported: ReportedCheck[], required: string[]): string[] =>
  required.filter((name) => !reported.some((check) => check.name.toLowerCase() === name.toLowerCase()));

/** The required checks that keep a pull request from merging, apart from planlock's own. */
export const requiredAndUnpassed = (reported: ReportedCheck[], required: string[]): string[] =>
  absentFrom(
    reported.filter(({ conclusion }) => stateOf(conclusion) === "passed"),
    required.filter((name) => !isPlanlocks(name)),
  );
