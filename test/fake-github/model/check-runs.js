import { BOT } from "./hub.js";
import { page } from "./shapes.js";

/** Every job is a check run too, on the head commit of its run, and in a suite of that run's own. */
function checkRunOf(hub, { id, run, name, status, conclusion, created_at, completed_at }) {
  return {
    ...{ id, name, status, conclusion, completed_at, started_at: created_at, head_sha: run.event.headSha },
    details_url: page(hub, `actions/runs/${run.id}/job/${id}`),
    check_suite: { id: run.id },
    output: { annotations: [] },
  };
}

/** Oldest first. Unless the filter is "all", only the latest of each name in each suite. */
export function checkRunsOn(hub, sha, filter) {
  const jobs = hub.runs.flatMap((run) => run.jobs.map((job) => checkRunOf(hub, job)));
  const all = [...jobs, ...hub.checkRuns].filter(({ head_sha }) => head_sha === sha).sort((a, b) => a.id - b.id);
  return filter === "all" ? all : [...new Map(all.map((it) => [`${it.check_suite?.id} ${it.name}`, it])).values()];
}

const otherRuns = new WeakMap();

/** The run of a job from `addOtherJob`, which ends as that job does. */
export const otherRunOf = (check) =>
  otherRuns.has(check) ? { ...otherRuns.get(check), status: check.status, conclusion: check.conclusion } : undefined;

/** The only job of a new run of another workflow. Without a `conclusion` it is still running. */
export function addOtherJob(hub, sha, name, conclusion = null, { workflow = name, event = "pull_request" } = {}) {
  const run = {
    ...{ ...hub.stamp(), attempt: 1, name: workflow, path: `.github/workflows/${workflow}.yml`, triggeredBy: BOT },
    event: { name: event, headSha: sha, headBranch: null, actor: BOT },
  };
  const status = conclusion ? "completed" : "in_progress";
  const check = checkRunOf(hub, { ...hub.stamp(), run, name, status, conclusion, completed_at: null });
  hub.checkRuns.push(check);
  otherRuns.set(check, run);
  return check;
}

/** A run of another workflow that has no job: one that waits for its turn or for approval, or whose file is invalid. */
export function addJoblessRun(hub, sha, name, status, conclusion = null) {
  const event = { name: "pull_request", headSha: sha, headBranch: null, actor: BOT };
  const run = { ...hub.stamp(), attempt: 1, name, path: `.github/workflows/${name}.yml`, triggeredBy: BOT, event };
  hub.joblessRuns.push(Object.assign(run, { status, conclusion }));
  return run;
}
