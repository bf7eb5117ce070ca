import { keyOf } from "../events.js";
import { codeOf } from "./simulation.js";

/** A green gate must mean that what the ledger was last told of the pull request is really live. */
export class NoFalseGreen {
  static promise = "No false green";
  #abandoned = new Set();

  constructor(fail) {
    this.fail = fail;
  }

  watch(sim, { event, after }) {
    if (event.kind === "abandoned") for (const stack of event.stacks) this.#abandoned.add(`${event.holder} ${stack}`);
    const { gateStateOf, verdictOf } = sim.product;
    for (const holder of Object.keys(after.changes)) {
      if (gateStateOf(verdictOf(sim.view(holder))) === "success") this.#check(sim, holder, event);
    }
  }

  #check(sim, holder, event) {
    const fail = (why) => this.fail(`${holder} is green, although ${why}`);
    const { head, affected: stacks } = sim.told.get(holder);
    if (head !== sim.ledger.changes[holder].head) fail("a newer head is known");
    if (!stacks) fail("its stacks are unknown");

    for (const stack of stacks) {
      const { name, presence } = stack;
      if (presence === "deleted" && this.#abandoned.has(`${holder} ${name}`)) continue;
      if (!sim.isLive(name, codeOf(stack)))
        fail(`${name} runs ${JSON.stringify(sim.live[name])}, not ${codeOf(stack)}`);
      if (event.kind === "claimed" && event.plans.some((plan) => plan.stack === name)) fail(`${name} is being applied`);
    }
    for (const { stack, dirty } of sim.heldBy(holder)) {
      if (dirty && !stacks.some(({ key }) => key === keyOf(stack)))
        fail(`nothing is known of its dirty stack ${stack}`);
    }
  }
}
