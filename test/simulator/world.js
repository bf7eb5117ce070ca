import { Clock } from "../fake-github/model/clock.js";
import { scheduleEvent } from "../fake-github/model/events.js";
import { Hub, MAIN } from "../fake-github/model/hub.js";
import { KEY, TRIGGERS } from "../world/defaults.js";
import { Cloud } from "./engine/cloud.js";
import { Repository } from "./git/repository.js";
import { Judge } from "./judge/judge.js";
import { Receivers, RECEIVERS_ENV } from "./receivers.js";
import { Random } from "./random.js";
import { Run } from "./runner/run.js";
import { pathOf, Workflows } from "./runner/workflows.js";
import { PEOPLE } from "./team/people.js";

/** No event sets off nearly so many runs. */
const MOST_RUNS = 80;
const BUDGET = 10 ** 6;

class SimulatedClock extends Clock {
  ms = Date.UTC(2027, 0, 4, 9);

  now() {
    return Math.floor(this.ms / 1000) * 1000;
  }

  advance(ms) {
    this.ms += ms;
  }
}

/** One repository with its cloud, its runs and its judge. */
export class World {
  clock = new SimulatedClock();
  key = KEY;
  /** The secrets that every job is given. */
  jobEnv = { TF_VAR_token: "TOKEN-5ec2e7", ...RECEIVERS_ENV };
  receivers = new Receivers(this);
  runs = [];
  /** All the advice that jobs have rendered, by its text. */
  advised = new Map();
  /** What has happened, in sentences. */
  story = [];
  /** The first broken promise: `{ kind, what }`. */
  violation;
  /** Names what is happening now, for the ids of the runs that it sets off. */
  cause = "start";
  /** Whether a fault has struck, or an event been lost, since the last sweep. */
  needsSweep = false;
  /** A fault that waits for the next run to make a request of the kind that it strikes. */
  trap;
  #active = new Set();

  constructor(product, reached, { seed, workflows }) {
    Object.assign(this, { product, reached, seed });
    const repository = new Repository(this.clock);
    this.hub = new Hub({
      people: PEOPLE,
      on: { ...TRIGGERS, push: { branches: [MAIN] } },
      clock: this.clock,
      repository,
    });
    Object.assign(this.hub, { url: "https://api.github.invalid", serverUrl: "https://github.invalid" });
    this.hub.settings.requiredStatuses = ["planlock/gate"];
    // A history packs days of work into its hours. Only a move spends the budget.
    this.hub.settings.hourlyBudget = BUDGET;
    this.hub.queuedRuns = () =>
      this.workflows.pending.map(({ event, workflow }) => ({ event, path: pathOf(workflow) }));
    this.objects = repository.objects;
    this.cloud = new Cloud(new Random(seed, "cloud"));
    this.workflows = new Workflows(this, workflows);
    this.judge = new Judge(this);
  }

  get tip() {
    return this.hub.repository.branch(MAIN);
  }

  get running() {
    return [...this.#active].flatMap((run) => run.running);
  }

  get pending() {
    this.workflows.collect(this.cause);
    return this.workflows.pending;
  }

  get isAtRest() {
    return this.pending.length === 0 && this.running.length === 0;
  }

  /** Whether the last run has said that the ledger is lost. */
  get advisesRebuild() {
    return this.runs.at(-1)?.jobs.some(({ step }) => step?.outputs.summary?.includes("planlock rebuild")) ?? false;
  }

  /** What the latest sweep of each workflow has said. */
  get sweepSummary() {
    const last = (workflow) => this.runs.findLast((run) => run.workflow === workflow && run.event.name === "schedule");
    return this.workflows.main
      .flatMap((workflow) => last(workflow)?.jobs.map(({ step }) => step?.outputs.summary) ?? [])
      .join(" ");
  }

  tell(sentence) {
    this.story.push(sentence);
  }

  violate(kind, what) {
    if (this.violation) return;
    this.violation = { kind, what };
    this.tell(`BROKEN: ${what}`);
  }

  /** The product has called one of the functions that the build watches. */
  called(name, args, result, job) {
    if (name === "decide") job.lastDecided = args[1].kind;
    if (name === "renderAdvice") this.advised.set(result, args[0]);
    else this.reached.called(name, args, result);
  }

  faultStruck(kind, sentence) {
    this.reached.count("faults", kind);
    this.needsSweep = true;
    this.tell(`  ${sentence}`);
  }

  /** Queues the scheduled run of each of these workflows. */
  schedule(workflows) {
    this.clock.step();
    scheduleEvent(this.hub, "maya").workflows = workflows;
  }

  drop(delivery) {
    if (this.pending.includes(delivery)) this.pending.splice(this.pending.indexOf(delivery), 1);
  }

  start(delivery, options) {
    this.drop(delivery);
    this.clock.advance(1000);
    const run = new Run(this, delivery, options);
    this.runs.push(run);
    this.#active.add(run);
    return run;
  }

  /** Lets a job make some requests, or all. */
  async advance(job, allowance) {
    this.workflows.collect(this.cause);
    await job.advance(allowance);
    this.workflows.collect(job.run.id);
    job.run.startDue();
    if (job.run.running.length === 0) this.#active.delete(job.run);
  }

  async finish(run) {
    while (run.running.length > 0) await this.advance(run.running[0]);
  }

  /** Runs everything, oldest first, or in turns that `random` chooses. */
  async settle(random) {
    for (const limit = this.runs.length + MOST_RUNS; !this.isAtRest && !this.violation;) {
      if (this.runs.length > limit)
        return this.violate("nothing-orphaned/endless-runs", "Runs start each other without end.");
      const { running, pending } = this;
      if (running.length === 0 || (random && pending.length > 0 && random.chance(0.5)))
        this.start(random ? random.pick(pending, ({ id }) => id) : pending[0]);
      else if (random)
        await this.advance(
          random.pick(running, ({ run, name }) => run.id + name),
          1 + random.below(12),
        );
      else await this.advance(running[0]);
    }
  }

  /** Lets everything end, and then runs the scheduled sweep, as happens within a day. */
  async sweep() {
    await this.settle();
    this.clock.advance(15 * 60_000);
    this.hub.budgets.leave(BUDGET);
    this.hub.settings.artifactQuota = Infinity;
    this.needsSweep = false;
    this.schedule(this.workflows.main);
    await this.settle();
    // Without its ledger a sweep can only fail, and say so.
    this.needsSweep ||= this.advisesRebuild;
  }
}
