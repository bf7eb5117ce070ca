import { keyOf } from "../events.js";

/** Judges by which engines really run and what is really live, and not by the ledger's claims or dirty marks. */
export class OneWriter {
  static promise = "One writer";
  /** By stack, the pull request whose applied work the base may lack. */
  #owners = new Map();
  #abandoned = new Set();
  #frozen = false;

  constructor(fail) {
    this.fail = fail;
  }

  watch(sim, { event, after }) {
    if (["frozen", "unfrozen", "rebuilt"].includes(event.kind)) this.#frozen = event.kind === "frozen";
    if (event.kind === "abandoned") for (const stack of event.stacks) this.#abandoned.add(`${event.holder} ${stack}`);

    for (const { holder, plans } of sim.running) {
      for (const { stack } of plans) {
        if (after.locks[keyOf(stack)]?.holder !== holder) this.fail(`${holder} lost ${stack} while applying it`);
        if (event.kind === "state-unlocked" && event.stack === stack) this.fail(`${stack} was unlocked under an apply`);
      }
    }
    for (const [stack, owner] of this.#owners) {
      const holder = after.locks[keyOf(stack)]?.holder;
      if (holder !== owner) this.#changeHands(sim, event, stack, owner);
    }
    if (event.kind === "claimed") for (const plan of event.plans) this.#start(sim, event.holder, plan);
  }

  #start(sim, holder, { stack, bundle }) {
    const isRunning = sim.running.some(({ plans }) => plans.some((plan) => plan.stack === stack));
    if (isRunning) this.fail(`two applies run on ${stack}`);
    if (sim.ledger.locks[keyOf(stack)]?.holder !== holder) this.fail(`${holder} applies ${stack} without its lock`);
    if (sim.bundles.get(bundle).from !== sim.live[stack]) this.fail(`${stack} was written since ${holder} planned it`);
    if (this.#frozen) this.fail(`${holder} applies ${stack} during a freeze`);
    this.#owners.set(stack, holder);
    this.#abandoned.delete(`${holder} ${stack}`);
  }

  #changeHands(sim, event, stack, owner) {
    this.#owners.delete(stack);
    const told = sim.told.get(owner);
    if (event.kind === "adopted" && event.stacks.includes(stack)) {
      if (told.kind !== "closed") this.fail(`${stack} was adopted from ${owner}, which is open`);
      return void this.#owners.set(stack, event.holder);
    }
    if ((event.force && event.holder === owner) || this.#abandoned.has(`${owner} ${stack}`)) return;
    const onBase = told?.affected?.find(({ name }) => name === stack)?.baseInputs ?? [];
    const { code } = sim.live[stack];
    if (!onBase.includes(code))
      this.fail(`${owner} let go of ${stack}, which runs ${code} where the base has ${onBase}`);
  }
}
