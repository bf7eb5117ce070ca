import { decide } from "../../../src/core/domain/ledger/decide.js";
import { emptyLedger } from "../../../src/core/domain/ledger/state.js";
import { viewOf } from "../../../src/core/domain/ledger/view.js";
import * as make from "./events.js";

/** A ledger in memory, and the steps that runs take on it. */
export class Playing {
  ledger = emptyLedger();
  #runs = 0;

  commit(event) {
    const decision = decide(this.ledger, { ...event, ...make.stamp(++this.#runs, make.START) });
    this.ledger = decision.ledger;
    return decision;
  }

  /** Observes a pull request, and plans what the ledger assigns. */
  plan(holder, stacks, { replan, outcome, ...more } = {}) {
    const ticket = `ticket${this.#runs}`;
    const decision = this.commit(make.observed(holder, stacks, { replan: make.replan(ticket, replan), ...more }));
    const speculative = this.ledger.queue.some((waiter) => waiter.holder === holder) ? "waiting" : undefined;
    const plans = (this.ledger.changes[holder]?.stacks ?? [])
      .filter(({ planning }) => planning?.ticket === ticket)
      .map((record) => make.planResult(this.ledger, holder, record, { outcome, speculative }));
    return plans.length > 0 ? this.commit(make.planned(holder, ticket, plans)) : decision;
  }

  apply(holder, ...names) {
    const { head, stacks } = this.ledger.changes[holder];
    const records = stacks.filter(({ name }) => names.includes(name));
    const claim = `claim${this.#runs}`;
    this.commit(make.claimed(holder, head, claim, records));
    this.commit(make.finished(claim, names));
  }

  view = (holder) => viewOf(this.ledger, holder, make.START);

  held = () => Object.values(this.ledger.locks).map(({ holder, stack }) => `${holder} ${stack}`);

  /** Takes the outbox's tasks, as `HOLDER KIND`. Mentions have tests of their own. */
  tasks() {
    const { outbox } = this.ledger;
    this.commit(make.published(outbox.map(({ id }) => id)));
    return outbox.filter(({ task }) => !task.people).map(({ holder, task }) => `${holder} ${task.kind}`);
  }
}
