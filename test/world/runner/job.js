import { delimiter, join } from "node:path";
import { DROP } from "../../fake-github/answer.js";
import { matches } from "../../fake-github/faults.js";
import { completeJob, createRun, startJob } from "../../fake-github/model/runs.js";
import { PERMISSIONS } from "../defaults.js";
import { startAct } from "./act.js";
import { inputValues, inputVariables, loadAction } from "./action.js";
import { addMask } from "./log.js";
import { checkOut, prepareMachine } from "./machine.js";
import { killTree } from "./process-tree.js";
import { startStep } from "./step.js";

const SUMMARY_LIMIT = 1024 * 1024;
const SECRET_INPUTS = ["encryption-key", "modules-token"];

function permissionsFor(event, change) {
  const entries = Object.entries({ ...PERMISSIONS, ...change });
  return Object.fromEntries(
    entries.map(([scope, level]) => [scope, event.forkedBy && level === "write" ? "read" : level]),
  );
}

const getsSecrets = (event) => !event.forkedBy && event.actor !== "dependabot[bot]";

/** One job of a workflow run, from checkout to its last step. */
export class Job {
  #world;
  #options;
  #record;
  #masks = new Set();
  #child;
  #killed = false;
  #cancelled = false;
  #lines = [];
  #watchers = new Set();

  constructor(world, event, options) {
    const { hub, defaults } = world;
    const { sameRunAs, rerunOf = event.rerunOf, someJobs, by, job = "planlock" } = options;
    this.#world = world;
    this.#options = options;
    hub.clock.step();
    const run = sameRunAs
      ? hub.runs.find(({ id, attempt }) => id === sameRunAs.id && attempt === sameRunAs.attempt)
      : createRun(hub, event, { rerunOf, someJobs, by });
    this.#record = startJob(hub, run, job, permissionsFor(event, { ...defaults.permissions, ...options.permissions }));
    Object.assign(this, { id: run.id, attempt: run.attempt, event });
    this.finished = this.#run();
  }

  get linesPrinted() {
    return this.#lines.length;
  }

  /** Signals the step's entry process alone, as the runner does on a cancel. */
  signal(name = "SIGINT") {
    if (!this.#child) throw new Error("No step is running. Wait for a line of its log or a paused request first.");
    this.#cancelled = true;
    this.#child.kill(name);
  }

  /** The runner is lost: every process dies at once, and no later step runs. */
  kill() {
    this.#killed = true;
    if (this.#child?.exitCode === null && this.#child.signalCode === null) killTree(this.#child.pid);
  }

  /** Resolves once the job has printed a matching line, and rejects if it ends without one. */
  logged(pattern) {
    const fits = (line) => (typeof pattern === "string" ? line.includes(pattern) : pattern.test(line));
    return new Promise((resolve, reject) => {
      if (this.#lines.some(fits)) resolve();
      this.#watchers.add((line) => fits(line) && resolve());
      this.finished.then(({ log }) => reject(new Error(`The job ended without printing ${pattern}:\n${log}`)), reject);
    });
  }

  #armKill({ write = 1, match = { write: true }, when = "before" }) {
    const cut = async ({ perform }) => {
      if (when === "after") await perform();
      this.kill();
      return DROP;
    };
    const isDue = (call) => call.jobId === this.#record.id && matches(match, call);
    return this.#world.faults.intercept(isDue, cut, { skip: write - 1 });
  }

  #inputs(action, step, earlier) {
    const { defaults, hub } = this.#world;
    const { inputs: jobInputs, steps } = this.#options;
    const own = (steps ? step.inputs : jobInputs) ?? {};
    const shared = { "engine-mirror": `${hub.url}/mirror`, ...defaults.inputs, ...(steps && jobInputs) };
    const expressions = { "github.token": this.#record.token, "github.server_url": hub.serverUrl };
    const values = inputValues(action, shared, typeof own === "function" ? own(earlier) : own, expressions);
    for (const name of SECRET_INPUTS.filter((each) => each in values)) {
      if (!getsSecrets(this.event)) values[name] = "";
      addMask(this.#masks, values[name]);
    }
    return inputVariables(values);
  }

  async #step(machine, step, earlier) {
    const { defaults, violations } = this.#world;
    const name = step.action ?? this.#options.action ?? defaults.action ?? "root";
    const action = loadAction(name.startsWith("./") ? join(machine.workspace, name) : name);
    const env = { ...machine.env, ...defaults.env, ...this.#options.env };
    for (const { exported, addedPaths } of earlier) {
      Object.assign(env, exported, { PATH: [...addedPaths, env.PATH].join(delimiter) });
    }
    Object.assign(env, step.env, this.#inputs(action, step, earlier));
    const onLine = (line) => {
      this.#lines.push(line);
      for (const watcher of this.#watchers) watcher(line);
    };
    const { child, finished } = startStep({
      node: machine.node,
      tuned: !defaults.plainNode,
      main: action.main,
      env,
      masks: this.#masks,
      onLine,
    });
    this.#child = child;
    const result = await finished;
    this.#child = undefined;
    if (Buffer.byteLength(result.stepSummary) > SUMMARY_LIMIT) violations.push("A step summary is larger than 1 MiB.");
    return { action: action.name, ...result };
  }

  async #underAct(machine, workflow) {
    await checkOut(this.#world.hub, machine.workspace, this.event);
    const secrets = { GITHUB_TOKEN: this.#record.token, PLANLOCK_KEY: this.#world.key };
    const { child, finished } = startAct({ workflow, env: machine.env, secrets });
    this.#child = child;
    return [await finished];
  }

  async #steps(machine) {
    const { workflow } = this.#world.defaults;
    if (workflow) return this.#underAct(machine, workflow);
    const { steps = [{}], beforeStep, checkout = true } = this.#options;
    const done = [];
    addMask(this.#masks, this.#record.token);
    addMask(this.#masks, this.#record.runtimeToken);
    if (checkout) await checkOut(this.#world.hub, machine.workspace, this.event);
    for (const [index, entry] of steps.entries()) {
      const step = typeof entry === "string" ? { action: entry } : entry;
      if (!step.always && (this.#cancelled || done.some(({ code }) => code !== 0))) continue;
      await beforeStep?.({ index, action: step.action, workspace: machine.workspace, steps: done });
      if (this.#killed) break;
      done.push(await this.#step(machine, step, done));
    }
    return done;
  }

  async #run() {
    const world = this.#world;
    const { killAt, staysInProgress } = this.#options;
    const disarm = killAt && this.#armKill(killAt);
    const machine = prepareMachine(world, this.#record, { ...world.defaults, ...this.#options });
    const steps = await this.#steps(machine).finally(disarm);
    const code = steps.find((step) => step.code !== 0)?.code ?? (this.#killed ? 137 : 0);
    const conclusion = this.#cancelled ? "cancelled" : code === 0 ? "success" : "failure";
    const complete = () => completeJob(world.hub, this.#record, conclusion);
    if (!staysInProgress) complete();

    const calls = world.calls.filter(({ jobId }) => jobId === this.#record.id);
    const outputs = Object.assign({}, ...steps.map((step) => step.outputs));
    const firstAttemptOnly = { killAt: undefined, staysInProgress: false, sameRunAs: undefined };
    const run = {
      ...{ id: this.id, attempt: this.attempt, event: this.event, workspace: machine.workspace, killed: this.#killed },
      ...{ code, result: outputs.result, summary: outputs.summary, outputs, steps, complete },
      log: steps.map(({ log }) => log).join("\n"),
      commands: steps.flatMap(({ commands }) => commands),
      stepSummary: steps.map(({ stepSummary }) => stepSummary).join(""),
      apiCalls: calls.filter(({ kind }) => kind === "rest" || kind === "graphql"),
      writes: calls.filter(({ write }) => write),
      rerun: (options) => world.run(this.event, { ...this.#options, ...firstAttemptOnly, ...options, rerunOf: run }),
    };
    this.#record.log = run.log;
    world.runs.push(run);
    return run;
  }
}
