const awaitedBy = ({ locks }, { holder, wants }) => Object.keys(wants).filter((key) => locks[key]?.holder !== holder);

/** Keeps its own record of who asked when, and never reads the order of the ledger's queue. */
export class FairTurn {
  static promise = "Fair turn";
  /** By waiter, when it asked for each stack that it lacks. */
  #asked = new Map();
  /** Waiters that a maintainer or an adoption has sent to the front. */
  #promoted = new Set();

  constructor(fail) {
    this.fail = fail;
  }

  watch(sim, { event, before, after }) {
    if (event.next || event.kind === "adopted") this.#promoted.add(event.holder);
    const waiting = new Map(after.queue.map((waiter) => [waiter.holder, awaitedBy(after, waiter)]));

    for (const [key, { holder }] of Object.entries(after.locks)) {
      if (before.locks[key]?.holder === holder || this.#promoted.has(holder)) continue;
      const since = this.#asked.get(holder)?.get(key) ?? Infinity;
      for (const [other, keys] of waiting) {
        const asked = this.#asked.get(other);
        // A waiter that adds a stack makes a new request, and arrives with it.
        const arrived = Math.max(...keys.map((each) => asked?.get(each) ?? Infinity), asked?.get("more") ?? 0);
        if (keys.includes(key) && arrived < since) this.fail(`${holder} overtook ${other} on ${key}`);
      }
    }
    for (const holder of waiting.keys()) {
      if (sim.heldBy(holder).some(({ dirty }) => !dirty)) this.fail(`${holder} got some of its stacks, and not all`);
    }
    this.#keepsItsPlace(event, waiting, after);
    this.#note(waiting, event.at);
  }

  #keepsItsPlace(event, waiting, { locks }) {
    if (event.kind === "base-moved" || event.kind === "rebuilt" || event.holder === undefined) return;
    for (const [holder, asked] of this.#asked) {
      const served = [...asked.keys()].some((key) => locks[key]?.holder === holder);
      if (holder !== event.holder && !waiting.has(holder) && !served) this.fail(`${event.holder} unqueued ${holder}`);
    }
  }

  #note(waiting, now) {
    const timesOf = (holder, keys) => {
      const earlier = this.#asked.get(holder);
      const more = keys.some((key) => !earlier?.has(key)) ? now : earlier?.get("more");
      return new Map([...keys.map((key) => [key, earlier?.get(key) ?? now]), ["more", more]]);
    };
    this.#asked = new Map([...waiting].map(([holder, keys]) => [holder, timesOf(holder, keys)]));
    for (const holder of this.#promoted) if (!waiting.has(holder)) this.#promoted.delete(holder);
  }
}
