// Plays the jobs of an example workflow, each with the permissions, inputs and conditions that the file gives it.
import { readFileSync } from "node:fs";
import { importOnce } from "../../fake-github/import-once.js";
import { PERMISSIONS } from "../defaults.js";
import { expand, holds } from "./expression.js";

const { parse } = await importOnce("yaml");

const NO_PERMISSIONS = Object.fromEntries(Object.keys(PERMISSIONS).map((scope) => [scope, "none"]));
/** One of planlock's actions, or one in the checkout. */
const OURS = /(?<=^OWNER\/planlock\/actions\/).+(?=@)|^\.\/.+/;

const expandAll = (values = {}, context, changed = {}) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, changed[name] ?? expand(value, context)]));

/** The runner masks each line of a secret, and drops a job's output that contains one. */
function unmasked(outputs = {}, secrets = {}) {
  const lines = Object.values(secrets)
    .flatMap((secret) => secret.split("\n").map((line) => line.trim()))
    .filter(Boolean);
  return Object.fromEntries(Object.entries(outputs).filter(([, value]) => !lines.some((line) => value.includes(line))));
}

/** Undefined for a matrix that is not JSON, which fails its job before it starts. */
function rowsOf(job, context) {
  try {
    return expand(job.strategy?.matrix.include, context) ?? [{}];
  } catch (error) {
    if (error.name !== "SyntaxError") throw error;
  }
}

/**
 * `earlier` is the attempt of which the jobs that `again` picks, and all that need them, are run again. `secretEnv` has
 * the secrets in the workflow's own `env`.
 */
export async function playWorkflow(world, event, { byJob = () => ({}), earlier, again, secretEnv, ...options } = {}) {
  if (secretEnv) options.env = { ...options.env, ...secretEnv };
  const { jobs } = parse(readFileSync(new URL(`../../../examples/${world.defaults.example}`, import.meta.url), "utf8"));
  const played = [];
  const ended = {};
  let first;
  const someJobs = earlier?.jobs.some((leg) => !again(leg));
  const start = (more) => {
    const started = world.start(event, { ...options, ...more, sameRunAs: first, rerunOf: earlier, someJobs });
    first ??= started;
    return started.finished;
  };

  for (const [name, job] of Object.entries(jobs)) {
    const needs = Object.fromEntries([job.needs ?? []].flat().map((need) => [need, ended[need]]));
    const github = { event_name: event.name, event: event.payload };
    const context = { github, needs, inputs: event.payload.inputs, secrets: { PLANLOCK_KEY: world.key } };
    const isRenewed = Object.values(needs).some(({ renewed }) => renewed);
    const rows = holds(job.if, context) ? rowsOf(job, context) : [];
    if (!rows) {
      ended[name] = { result: "failure" };
      continue;
    }

    const legs = await Promise.all(
      rows.map(async (matrix, index) => {
        const before = earlier?.jobs.find((leg) => leg.name === name && leg.index === index);
        if (before && !isRenewed && !again(before)) return before;
        const here = { ...context, matrix };
        const leg = { name, index, ...expandAll({ environment: job.environment, runner: job["runs-on"] }, here) };
        return {
          ...leg,
          ...(await playJob(name, job, here, options.with, (more) => start({ ...more, ...byJob(leg) }))),
        };
      }),
    );
    played.push(...legs);
    ended[name] = {
      result: legs.length === 0 ? "skipped" : legs.every(({ code }) => code === 0) ? "success" : "failure",
      outputs: unmasked(legs[0]?.jobOutputs, secretEnv),
      renewed: legs.some((leg) => !earlier?.jobs.includes(leg)),
    };
  }

  const run = {
    ...{ event, id: first?.id, jobs: played, code: played.find(({ code }) => code !== 0)?.code ?? 0 },
    result: played.map(({ name, result = "lost" }) => `${name}: ${result}`).join(", "),
    named: (name) => played.filter((leg) => leg.name === name),
    rerun: (again = () => true) => playWorkflow(world, event, { ...options, earlier: run, again }),
  };
  return run;
}

async function playJob(name, job, context, changed, start) {
  const ours = job.steps.filter(({ uses }) => OURS.test(uses));
  const after = (done) => ({ ...context, steps: Object.fromEntries(done.map((step, at) => [ours[at].id, step])) });
  const run = await start({
    job: name,
    permissions: { ...NO_PERMISSIONS, ...job.permissions },
    checkout: job.steps.some(({ uses }) => uses.startsWith("actions/checkout@")),
    steps: ours.map((step) => ({
      action: OURS.exec(step.uses)[0],
      always: step.if === "always()",
      inputs: (done) => expandAll(step.with, after(done), changed),
    })),
  });
  return { ...run, jobOutputs: expandAll(job.outputs, after(run.steps)) };
}
