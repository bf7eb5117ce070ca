import fc from "fast-check";
import * as events from "../../events.js";
import { drive, rollBack } from "./driver.js";
import { Railway, STACKS } from "./railway.js";

export { Railway as Simulation };

const pick = (list, n) => list[n % list.length];

export function start(sim, work, options = {}) {
  const run = sim.nextId();
  sim.runs.set(run, work(sim, run, options));
}

export function advance(sim, run) {
  if (sim.runs.get(run)?.next().done) sim.runs.delete(run);
}

/** Publishes everything, and starts the runs that the ledger asks for. */
export function reconcile(sim, { holds, drift } = {}) {
  const { outbox, changes } = sim.ledger;
  const publications = Object.keys(changes).map((holder) => events.publication(sim.ledger, holder, sim.now));
  const done = outbox.map(({ id }) => id);
  sim.commit(events.published(done, publications));
  for (const { holder } of outbox.filter(({ task }) => task.kind === "wake")) {
    if (sim.pulls.has(holder)) sim.resolve(holder, drift);
    else start(sim, drive, { holds });
  }
}

function push(sim, holder, n) {
  const stacks = pick([["app"], ["db"], STACKS], n);
  sim.push(holder, { stacks, flaw: { 0: "safe", 1: "safe", 2: "unsafe" }[n % 19], unmergeable: n % 17 === 3 });
  sim.resolve(holder);
}

/** Each is `[weight, play]`. */
const STEPS = {
  push: [2, push],
  queue: [8, (sim, holder) => sim.commit({ kind: "train-joined", holder, head: sim.pulls.get(holder).head })],
  leave: [2, (sim, holder) => sim.commit({ kind: "train-left", holder })],
  plan: [1, (sim, holder) => sim.resolve(holder)],
  mergeIfGreen: [
    3,
    (sim, holder) => {
      if (!sim.isGreen(holder)) return;
      sim.merge(holder, sim.ledger.changes[holder].head);
      sim.resolve(holder);
    },
  ],
  reconcile: [6, (sim, _, n) => reconcile(sim, { holds: n % 3 > 0, drift: n % 2 === 0 ? " and drift" : "" })],
  advance: [30, (sim, _, n) => advance(sim, pick([...sim.runs.keys()], n))],
  kill: [2, (sim, _, n) => sim.runs.delete(pick([...sim.runs.keys()], n)) && sim.kills++],
  rollBack: [2, (sim) => sim.ledger.changes["train:main"]?.outstanding && start(sim, rollBack)],
  freezeOrLift: [2, (sim, _, n) => sim.commit(n % 4 === 0 ? events.frozen() : events.unfrozen())],
};

const does = fc.constantFrom(...Object.entries(STEPS).flatMap(([name, [weight]]) => Array(weight).fill(name)));

export const histories = fc.array(fc.noBias(fc.record({ does, author: fc.nat(2), n: fc.nat(322) })), {
  maxLength: 150,
  size: "max",
});

/** Each author has one pull request at a time, and opens the next once it is merged. */
export function play(sim, history) {
  const current = [];
  for (const { does, author, n } of history) {
    if (sim.pulls.get(current[author])?.state !== "open") push(sim, (current[author] = `#${sim.pulls.size + 1}`), n);
    STEPS[does][1](sim, current[author], n);
  }
}
