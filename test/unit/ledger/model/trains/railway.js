import * as events from "../../events.js";

export const STACKS = ["app", "db"];
export const TRAIN = "train:main";

/** A stack's code is the heads whose changes it has, which also serves as its inputs digest. */
const codeOf = (heads) => heads.toSorted().join("+");

/** git, GitHub and the infrastructure around a ledger in `train` mode. Oracles watch each decision. */
export class Railway {
  now = events.START;
  /** By head: its `stacks`, and any `flaw` that makes its apply fail. */
  heads = new Map();
  pulls = new Map();
  /** The heads that the base has, and what each stack really runs. */
  merged = [];
  live = { app: "", db: "" };
  /** By run, the train runs that are alive. */
  runs = new Map();
  kills = 0;
  log = [];
  #ids = 0;

  constructor(product, oracles) {
    Object.assign(this, { product, oracles, ledger: product.emptyLedger() });
  }

  nextId() {
    return ++this.#ids;
  }

  view(holder) {
    return this.product.viewOf(this.ledger, holder, this.now);
  }

  isGreen(holder) {
    const view = this.view(holder);
    return view?.state === "open" && this.product.gateStateOf(this.product.verdictOf(view)) === "success";
  }

  get dirty() {
    return STACKS.filter((stack) => this.ledger.locks[events.keyOf(stack)]?.dirty);
  }

  /** Of the base, with these heads merged in. */
  codeAt(stack, heads = []) {
    const all = [...new Set([...this.merged, ...heads])];
    return codeOf(all.filter((head) => this.heads.get(head).stacks.includes(stack)));
  }

  isLive(head) {
    return this.heads.get(head).stacks.every((stack) => this.live[stack].split("+").includes(head));
  }

  commit(unstamped, run = this.nextId()) {
    this.now += 1000;
    const event = { ...unstamped, ...events.stamp(run, this.now), id: `event${this.nextId()}` };
    const before = this.ledger;
    const decision = this.product.decide(before, event);
    this.ledger = decision.ledger;
    this.log.push({ event, decision: decision.refusal?.kind ?? decision.kind });
    if (decision.kind === "accepted")
      for (const oracle of this.oracles) oracle.watch(this, { event, before, after: this.ledger });
    return decision;
  }

  push(holder, change) {
    const version = this.nextId();
    this.heads.set(`head${version}`, change);
    this.pulls.set(holder, { state: "open", head: `head${version}`, version });
  }

  /** As GitHub does it: only the head that was asked for. */
  merge(holder, head) {
    const pull = this.pulls.get(holder);
    if (pull.state !== "open" || pull.head !== head) return;
    for (const oracle of this.oracles) oracle.merging?.(this, holder, head);
    this.merged.push(head);
    Object.assign(pull, { state: "merged", version: this.nextId() });
  }

  affectedStacks(stacks, heads) {
    return stacks.map((name) =>
      events.affected(name, { inputs: this.codeAt(name, heads), baseInputs: [this.codeAt(name)] }),
    );
  }

  /** A run resolves a pull request and plans it. `drift` is what the plan shows beside its own change. */
  resolve(holder, drift = "") {
    const { state, head, version } = this.pulls.get(holder);
    const { stacks } = this.heads.get(head);
    const facts = { head, version, mode: "train" };
    const seen = this.affectedStacks(stacks, [head]);
    if (state === "open") return this.plan(holder, seen, { ...facts, locking: "keep" }, { drift });
    const merge = state === "merged" ? { commit: head, by: "mira" } : undefined;
    return this.commit(events.closed(holder, seen, { ...facts, merged: !!merge, merge, closedAt: this.now }));
  }

  plan(holder, stacks, facts, { run = this.nextId(), drift = "" } = {}) {
    const replan = events.replan(`ticket${this.nextId()}`, { stacks: STACKS });
    const observed = this.commit(events.observed(holder, stacks, { ...facts, replan }), run);
    if (observed.refusal) return observed;
    const plans = this.ledger.changes[holder].stacks
      .filter(({ planning }) => planning?.ticket === replan.ticket)
      .map((record) =>
        events.planResult(this.ledger, holder, record, {
          at: this.now,
          outcome: this.live[record.name] === record.inputs ? "empty" : "changes",
          speculative: facts.mode && "on-merge",
          fingerprint: `${facts.head}${drift}`,
        }),
      );
    return this.commit(events.planned(holder, replan.ticket, plans, facts.locking), run);
  }
}
