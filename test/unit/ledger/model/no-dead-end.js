import { followRemedies } from "./remedies.js";

/** No stack is stuck without a named remedy: people who do only what planlock tells them get every lock freed. */
export class NoDeadEnd {
  static promise = "No dead end";
  #reported = new Set();

  constructor(fail) {
    this.fail = fail;
  }

  watch(sim, { event, before, after }) {
    const isDue = (holder, kind) => after.outbox.some((due) => due.holder === holder && due.task.kind === kind);

    for (const { holder, stack, dirty, claim } of Object.values(after.locks)) {
      const state = after.changes[holder]?.state;
      if (!state) this.fail(`${stack} is locked to ${holder}, which is forgotten`);
      if (state === "open") this.#reported.delete(holder);
      else if (!dirty) this.fail(`${holder} is closed, and holds ${stack} for no reason`);
      else if (isDue(holder, "report-dirty")) this.#reported.add(holder);
      else if (!claim && !this.#reported.has(holder) && !sim.heldBy(holder).some((lock) => lock.claim)) {
        this.fail(`nobody is told that ${holder} left ${stack} dirty`);
      }
    }
    for (const { holder, wants } of before.queue) {
      const served = Object.keys(wants).every((key) => after.locks[key]?.holder === holder);
      const byOthers = event.holder !== undefined && event.holder !== holder;
      if (served && byOthers && !isDue(holder, "wake")) this.fail(`${holder} got its turn, and nothing wakes it`);
    }
    const [next] = after.queue;
    const isFree = (key) => [undefined, next.holder].includes(after.locks[key]?.holder);
    if (next && Object.keys(next.wants).every(isFree)) this.fail(`${next.holder} is first, and waits for nobody`);
    this.#everyWaitEnds(after);
  }

  /** Lets every holder that does not wait finish, then the waiters that this frees, and so on. */
  #everyWaitEnds({ queue, locks }) {
    let left = queue;
    for (;;) {
      const isBlocked = ({ holder, wants }, place) =>
        Object.keys(wants).some((key) => {
          if (locks[key]?.holder === holder) return false;
          return left.some((other, at) => other.holder === locks[key]?.holder || (at < place && key in other.wants));
        });
      const blocked = left.filter(isBlocked);
      if (blocked.length === 0) return;
      if (blocked.length === left.length) this.fail(`${blocked.map(({ holder }) => holder)} wait for each other`);
      left = blocked;
    }
  }

  finish(sim) {
    const ignored = followRemedies(sim);
    const { locks, queue } = sim.ledger;
    if (Object.keys(locks).length + queue.length + ignored.length > 0) {
      const held = Object.values(locks).map(({ holder, stack }) => `${holder} holds ${stack}`);
      this.fail(["the remedies lead nowhere", ...held, ...ignored].join("\n  "));
    }
  }
}
