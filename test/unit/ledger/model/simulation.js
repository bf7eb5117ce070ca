import { ABSENT } from "../../../../src/core/domain/ledger/state.js";
import * as events from "../events.js";
import { Repository, UPSTREAM } from "./repository.js";

export const codeOf = ({ presence, inputs }) => (presence === "present" ? inputs : ABSENT);

/**
 * The runs and the infrastructure around a ledger. A run builds its event from what is true now, and a fate decides
 * whether that arrives `now`, `late`, `twice` (now and late) or is `dropped`. Oracles watch each decision.
 */
export class Simulation {
  repository = new Repository();
  now = events.START;
  /** What each stack really runs: its code, and the code of its upstream when it was applied. */
  live = { net: { code: "v0" }, app: { code: "v0", reads: "v0" }, db: { code: "v0" }, new: { code: ABSENT } };
  /** What each saved plan would make of its stack, and what it found there, by the digest of its bundle. */
  bundles = new Map();
  /** Applies whose engine is running. */
  running = [];
  /** The newest affected stacks of each pull request that have reached the ledger. */
  told = new Map();
  /** Deliveries and plan runs that are still under way. */
  delayed = [];
  log = [];
  #runs = 0;

  constructor(product, oracles) {
    Object.assign(this, { product, oracles, ledger: product.emptyLedger() });
  }

  view(holder) {
    return this.product.viewOf(this.ledger, holder, this.now);
  }

  heldBy(holder) {
    return Object.values(this.ledger.locks).filter((lock) => lock.holder === holder);
  }

  /** What applying this code would leave, as things are now. */
  resultOf(name, code) {
    return { code, reads: this.live[UPSTREAM[name]]?.code };
  }

  isLive(name, code) {
    return this.live[name].code === code && this.live[name].reads === this.resultOf(name, code).reads;
  }

  commit(unstamped) {
    this.now += 1000;
    const event = { ...unstamped, ...events.stamp(++this.#runs, this.now) };
    const before = this.ledger;
    const decision = this.product.decide(before, event);
    this.ledger = decision.ledger;
    this.log.push({ event, decision: decision.refusal?.kind ?? decision.kind });
    if (decision.kind !== "refused") this.#remember(event, before);
    if (decision.kind !== "accepted") return decision;

    for (const oracle of this.oracles) oracle.watch(this, { event, before, after: this.ledger });
    if (event.kind === "claimed") this.#startEngine(event);
    return decision;
  }

  post(deliver, fate = "now") {
    if (fate === "late" || fate === "twice") this.delayed.push(deliver);
    return fate === "now" || fate === "twice" ? deliver() : undefined;
  }

  send(event, fate) {
    return this.post(() => this.commit(event), fate);
  }

  discover(holder) {
    const dirty = this.heldBy(holder).filter((lock) => lock.dirty);
    return this.repository.discover(
      holder,
      dirty.map(({ stack }) => stack),
    );
  }

  /** A run resolves a pull request. Without `replan` it plans nothing. */
  resolve(holder, { locking = "take", replan, ...how } = {}, [first, ...rest] = []) {
    if (this.repository.pulls.get(holder).state !== "open") return this.#close(holder, first);
    const seen = { ...this.discover(holder), ...this.repository.facts(holder), locking };
    return this.post(() => {
      const asked = replan && events.replan(`ticket${this.#runs}`, replan);
      const decision = this.commit(events.observed(holder, seen.affected, { ...seen, replan: asked }));
      if (asked) this.#plan(holder, asked.ticket, { locking, ...how }, rest);
      return decision;
    }, first);
  }

  replanStale(holder, [first, ...rest]) {
    const { head, stacks = [] } = this.view(holder) ?? {};
    const stale = stacks.filter(({ status }) => status.kind === "stale").map(({ record }) => record.name);
    this.post(() => {
      const asked = events.replan(`ticket${this.#runs}`, { stacks: stale });
      this.commit(events.replanning(holder, head, asked));
      this.#plan(holder, asked.ticket, { locking: "keep" }, rest);
    }, first);
  }

  /** Claims what is ready. A `careless` run takes no lock first and claims every saved plan, used or stale. */
  apply(holder, { careless } = {}, fate) {
    const locking = careless ? undefined : this.commit(events.locked(holder));
    const { head, stacks = [] } = this.view(holder) ?? {};
    const chosen = stacks.filter(({ record, status }) => (careless ? record.plan?.bundle : status.kind === "ready"));
    if (chosen.length === 0 || locking?.refusal) return locking;
    const records = chosen.map(({ record }) => record);
    return this.post(() => this.commit(events.claimed(holder, head, `claim${this.#runs}`, records)), fate);
  }

  /** The engine stops: `applied`, `failed`, `unsaved`, or `killed` with nobody left to say so. */
  endApply(apply, outcome, fate) {
    this.running = this.running.filter((other) => other !== apply);
    const stacks = apply.plans.map(({ stack }) => stack);
    if (outcome === "applied")
      for (const { stack, bundle } of apply.plans) this.live[stack] = this.bundles.get(bundle).to;
    if (outcome === "unsaved") this.send(events.finished(apply.claim, stacks, "failed", events.UNSAVED), fate);
    else if (outcome !== "killed") this.send(events.finished(apply.claim, stacks, outcome), fate);
  }

  followBase(fate) {
    const open = Object.entries(this.ledger.changes).filter(([, { state }]) => state === "open");
    const found = open.flatMap(([holder]) =>
      this.repository.pulls.get(holder).state === "open" ? this.discover(holder) : [],
    );
    this.send(events.baseMoved(found), fate);
  }

  sweep(fate) {
    const claims = new Set(Object.values(this.ledger.locks).flatMap(({ claim }) => claim?.id ?? []));
    for (const claim of claims) {
      if (!this.running.some((apply) => apply.claim === claim)) this.send(events.interrupted(claim), fate);
    }
    for (const holder of Object.keys(this.ledger.changes)) {
      if (this.repository.pulls.get(holder).state !== "open") this.#close(holder, fate);
    }
    this.followBase(fate);
    this.send(events.swept(), fate);
  }

  /** Publishes every pull request and does every task of the outbox. */
  reconcile(fate) {
    const { outbox, changes } = this.ledger;
    const publications = Object.keys(changes).map((holder) => events.publication(this.ledger, holder, this.now));
    this.send(
      events.published(
        outbox.map(({ id }) => id),
        publications,
      ),
      fate,
    );
    for (const { holder, task } of outbox) if (task.kind === "wake") this.resolve(holder, { replan: {} }, [fate]);
  }

  /** No lock record says that an apply is running, so the rebuild waits until none is. */
  loseLedger() {
    for (const apply of this.running) this.endApply(apply, "killed");
    const records = Object.entries(this.ledger.lockRecords).map(([holder, serial]) => ({
      ...{ holder, serial, stacks: this.heldBy(holder).map(({ stack }) => stack) },
      ...this.repository.facts(holder),
    }));
    this.ledger = this.product.emptyLedger();
    this.told = new Map(records.map(({ holder, head, version }) => [holder, { head, version }]));
    this.commit(events.rebuilt(records));
  }

  #close(holder, fate) {
    const { state, closedAt } = this.repository.pulls.get(holder);
    const stacks = this.repository.discoverClosed(holder, this.ledger.changes[holder]?.stacks ?? []);
    const facts = { ...this.repository.facts(holder), merged: state === "merged", closedAt };
    return this.send(events.closed(holder, stacks, facts), fate);
  }

  #plan(holder, ticket, { locking, errored, restored }, [making, recording]) {
    const { ledger, now: at } = this;
    const records = ledger.changes[holder]?.stacks.filter(({ planning }) => planning?.ticket === ticket) ?? [];
    if (records.length === 0) return;
    const waiting = ledger.queue.some((waiter) => waiter.holder === holder) ? "waiting" : undefined;
    const speculative = ledger.changes[holder].draft ? "draft" : waiting;
    const make = () => {
      const plans = records.map((record) => {
        const { name } = record;
        const outcome = errored ? "errored" : this.isLive(name, codeOf(record)) ? "empty" : "changes";
        const result = events.planResult(ledger, holder, record, { at, outcome, speculative, restored });
        const change = { from: this.live[name], to: this.resultOf(name, codeOf(record)) };
        if (result.plan.bundle) this.bundles.set(result.plan.bundle.sha256, change);
        return result;
      });
      this.send(events.planned(holder, ticket, plans, locking), recording);
    };
    // A ticket belongs to one run, which plans once.
    this.post(make, making === "twice" ? "now" : making);
  }

  #startEngine(event) {
    this.running.push(event);
    for (const { stack } of event.plans) this.live[stack] = { code: `half of ${event.claim}` };
  }

  #remember(event, before) {
    const known = this.told.get(event.holder);
    const counts = event.kind === "observed" || (event.kind === "closed" && event.holder in before.changes);
    if (counts && event.version >= (known?.version ?? 0)) this.told.set(event.holder, event);
    for (const found of event.pulls ?? []) {
      const earlier = this.told.get(found.holder);
      if (earlier?.head === found.head && earlier.kind !== "closed") {
        this.told.set(found.holder, { ...found, version: earlier.version });
      }
    }
  }
}
