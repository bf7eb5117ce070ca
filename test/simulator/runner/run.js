import { createRun } from "../../fake-github/model/runs.js";
import { expand, holds } from "../../world/runner/expression.js";
import { Job } from "./job.js";

const OURS = /^OWNER\/planlock(?:\/actions\/(.+))?@/;

const expandAll = (values = {}, context) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expand(value, context)]));

/** One attempt of a workflow run. It starts each job of the workflow's file once those that it needs have ended. */
export class Run {
  /** By name, the jobs that have been started: none if it was skipped, and several for a matrix. */
  #legs = new Map();

  /** `delivery` is `{ id, event, workflow }`. */
  constructor(world, delivery, { fault, rerunOf } = {}) {
    Object.assign(this, delivery, { world, fault, delivery });
    this.record = createRun(world.hub, this.event, { rerunOf: rerunOf?.record });
    this.record.path = `.github/workflows/${this.workflow.file}`;
    this.startDue();
  }

  get jobs() {
    return [...this.#legs.values()].flat();
  }

  get running() {
    return this.jobs.filter(({ state }) => state === "running");
  }

  startDue() {
    for (const [name, job] of Object.entries(this.workflow.jobs)) {
      const needed = [job.needs ?? []].flat();
      const hasEnded = (need) => this.#legs.get(need)?.every(({ state }) => state !== "running");
      if (this.#legs.has(name) || !needed.every(hasEnded)) continue;
      const context = {
        github: { event_name: this.event.name, event: this.event.payload },
        needs: Object.fromEntries(needed.map((need) => [need, this.#resultOf(need)])),
        secrets: { PLANLOCK_KEY: this.world.key },
      };
      const isDue = job.if === undefined || holds(job.if, context);
      const rows = isDue ? (expand(job.strategy?.matrix.include, context) ?? [{}]) : [];
      this.#legs.set(
        name,
        rows.map((matrix) => this.#start(name, job, { ...context, matrix })),
      );
    }
    // GitHub's run goes on between two of its jobs.
    this.record.status = this.running.length > 0 ? "in_progress" : "completed";
  }

  #resultOf(name) {
    const legs = this.#legs.get(name);
    const result =
      legs.length === 0 ? "skipped" : legs.every(({ state }) => state === "success") ? "success" : "failure";
    // A runner that is lost reports no outputs.
    const steps = legs[0]?.state === "killed" ? [] : (legs[0]?.steps ?? []);
    return { result, outputs: expandAll(this.workflow.jobs[name].outputs, { steps: byId(steps) }) };
  }

  #start(name, { permissions, steps }, context) {
    const ours = steps.flatMap(({ id, uses = "", with: given }) => {
      const [isOurs, action = "root"] = OURS.exec(uses) ?? [];
      const inputs = (done) => ({
        ...this.world.workflows.defaultsOf(action),
        ...expandAll(given, { ...context, steps: byId(done) }),
        ...this.workflow.inputs,
        ...this.world.workflows.added,
      });
      return isOurs ? { id, action, inputs } : [];
    });
    const checksOut = steps.some(({ uses }) => uses?.startsWith("actions/checkout@"));
    return new Job(this, { name, permissions, checksOut, steps: ours });
  }
}

const byId = (steps) => Object.fromEntries(steps.map((step) => [step.id, step]));
