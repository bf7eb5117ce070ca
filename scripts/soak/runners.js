import { now } from "./change.js";

/** planlock itself gives up on the ledger after five minutes. */
const LONGEST_RUN = 10 * 60_000;

export const pullOf = ({ payload }) =>
  payload.pull_request?.number ?? payload.issue?.number ?? (Number(payload.inputs?.["pull-request"]) || undefined);

function describe(event) {
  const { name, payload } = event;
  const what = payload.comment?.body.split(" ", 2).join(" ") ?? payload.action ?? name;
  return pullOf(event) ? `#${pullOf(event)} ${what}` : what;
}

/** The runs that are under way. */
export class Runners {
  #world;
  #print;
  #busy = new Map();
  started = 0;
  /** By run id. */
  endedAt = new Map();
  hung = [];

  constructor(world, print) {
    this.#world = world;
    this.#print = print;
  }

  get busy() {
    return this.#busy.size;
  }

  get events() {
    return [...this.#busy.keys()].map(({ event }) => event);
  }

  start(event, options) {
    const job = this.#world.start(event, options);
    const watchdog = setTimeout(() => {
      this.hung.push(job.id);
      job.kill();
    }, LONGEST_RUN);
    const ended = job.finished
      .finally(() => clearTimeout(watchdog))
      .then((run) => {
        this.endedAt.set(run.id, now());
        this.#busy.delete(job);
        const ending = run.killed ? `killed at ${run.writes.at(-1)?.operation}` : `${run.result}: ${run.summary}`;
        this.#print(`${this.endedAt.size}. run ${run.id}, ${describe(event)}: ${ending.split("\n")[0].slice(0, 140)}`);
      });
    this.#busy.set(job, ended);
    this.started += 1;
  }

  oneEnds() {
    return Promise.race(this.#busy.values());
  }
}
