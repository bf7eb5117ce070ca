// The promises, for trains. Each judges by what is really live and by its own record of what people asked for.
import * as events from "../../events.js";
import { drive, rollBack } from "./driver.js";
import { advance, reconcile, start } from "./histories.js";
import { STACKS, TRAIN } from "./railway.js";

class Oracle {
  constructor(fail) {
    this.fail = fail;
  }

  watch() {}
}

export class NoFalseGreen extends Oracle {
  static promise = "No false green";

  watch(sim, { after }) {
    for (const holder of sim.pulls.keys()) {
      if (sim.isGreen(holder) && !sim.isLive(after.changes[holder].head)) this.fail(`${holder} is green, and not live`);
    }
  }

  merging(sim, holder, head) {
    if (!sim.isLive(head)) this.fail(`the base gets ${holder}, which is not live`);
  }
}

export class OneWriter extends Oracle {
  static promise = "One writer";

  watch(sim, { event, after }) {
    for (const stack of STACKS.filter((name) => !after.locks[events.keyOf(name)])) {
      if (sim.live[stack] !== sim.codeAt(stack)) this.fail(`${stack} is free, and does not run what the base has`);
    }
    if (
      event.kind === "observed" &&
      event.details.kind === "train" &&
      after.branches.main.lease?.job.run !== event.job.run
    )
      this.fail("two runs drive the train");
  }
}

export class ReviewedIsApplied extends Oracle {
  static promise = "Reviewed is applied";
  /** By pull request, the head and the plan that it was queued with. */
  #asked = new Map();

  watch(sim, { event, before, after }) {
    const planOf = (holder) => after.changes[holder].stacks.map(({ plan }) => plan?.fingerprint).join();
    const begun = Object.values(before.locks).some(({ dirty }) => dirty);
    const { members = [] } = before.changes[TRAIN] ?? {};

    if (event.kind === "train-joined") this.#asked.set(event.holder, { head: event.head, plan: planOf(event.holder) });
    if (event.kind === "train-left") {
      const { head } = before.changes[event.holder];
      if (begun && members.some((member) => member.head === head))
        this.fail(`${event.holder} left a train that applies it`);
      this.#asked.delete(event.holder);
    }
    if (event.kind === "claimed" && event.holder === TRAIN && !begun) {
      for (const { holder, head } of members)
        if (this.#asked.get(holder)?.head !== head || after.changes[holder]?.head !== head)
          this.fail(`${holder} is applied unasked`);
    }
    const rejoins = before.changes[event.holder]?.trainEntry?.state === "held" && sim.view(event.holder).position;
    if (event.kind === "planned" && rejoins && planOf(event.holder).includes("drift"))
      if (planOf(event.holder) !== this.#asked.get(event.holder).plan)
        this.fail(`${event.holder} rejoined with another plan`);
  }
}

export class FairTurn extends Oracle {
  static promise = "Fair turn";
  #line = [];

  watch(sim, { event, after }) {
    this.#line = this.#line.filter((holder) => after.changes[holder]?.trainEntry);
    if (event.kind === "train-joined" && !this.#line.includes(event.holder)) this.#line.push(event.holder);
    const shown = this.#line.flatMap((holder) => sim.view(holder).position ?? []);
    if (shown.some((position, index) => position !== index + 1)) this.fail(`${this.#line} have the places ${shown}`);
  }
}

const MOST_ROUNDS = 25;

/** Nobody queues again. People lift the freeze and roll a stopped train back, and the sweep comes only after a kill. */
export class NoDeadEnd extends Oracle {
  static promise = "No dead end";

  finish(sim) {
    sim.commit(events.unfrozen());
    if (sim.kills > 0) {
      this.#rest(sim);
      for (const holder of sim.pulls.keys()) if (sim.ledger.changes[holder]) sim.resolve(holder);
      start(sim, drive);
    }
    this.#rest(sim);
    const left = [
      ...Object.values(sim.ledger.locks).map(({ stack }) => `${stack} is locked`),
      ...Object.entries(sim.ledger.changes).flatMap(([holder, { trainEntry }]) =>
        trainEntry ? `${holder} is ${trainEntry.state}` : [],
      ),
      ...STACKS.flatMap((stack) => (sim.live[stack] === sim.codeAt(stack) ? [] : `${stack} would not plan empty`)),
    ];
    if (left.length > 0) this.fail(`at rest, ${left.join(", ")}`);
  }

  #rest(sim) {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      for (const run of sim.runs.keys())
        for (let steps = 0; sim.runs.has(run); advance(sim, run)) if (++steps > 500) this.fail("a run never ends");
      reconcile(sim);
      if (sim.runs.size > 0 || sim.ledger.outbox.length > 0) continue;
      if (!sim.ledger.changes[TRAIN]?.outstanding || sim.dirty.length === 0) return;
      start(sim, rollBack);
    }
    this.fail("runs start each other for ever");
  }
}
