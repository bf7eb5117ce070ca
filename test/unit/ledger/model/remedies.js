// People who read what planlock says, and do only that.
import * as events from "../events.js";
import { STACKS } from "./repository.js";

const MOST_ROUNDS = 30;

const namedIn = (text, command) => new RegExp(`planlock ${command} ([^\`]+)`).exec(text)[1].split(" ");
const plan = (sim, holder, { stacks = STACKS, destroy, restored } = {}) =>
  sim.resolve(holder, { replan: { stacks, destroy }, restored });

function push(sim, holder, edits) {
  sim.repository.push(holder, edits);
  return sim.resolve(holder, { replan: {} });
}

/** The first whose words are in a remedy is what its reader does. */
const READINGS = [
  [/`planlock unfreeze`/, (sim) => sim.commit(events.unfrozen())],
  [
    /[Oo]pen a pull request that repairs it/,
    (sim, _, text) => {
      const holder = sim.repository.open();
      sim.resolve(holder);
      return sim.commit(events.adopted(holder, namedIn(text, "adopt")));
    },
  ],
  [/`planlock adopt /, (sim, holder, text) => sim.commit(events.adopted(holder, namedIn(text, "adopt")))],
  [/`planlock destroy /, (sim, holder, text) => plan(sim, holder, { stacks: namedIn(text, "destroy"), destroy: true })],
  [/Restore `errored.tfstate`/, (sim, holder) => plan(sim, holder, { restored: true })],
  [/resolve the conflict/, (sim, holder) => push(sim, holder, {})],
  [
    /Take the added stacks out.*`planlock lock --next/,
    (sim, holder) => {
      if (!sim.commit(events.locked(holder, { next: true })).refusal) return undefined;
      const added = STACKS.filter((name) => !sim.heldBy(holder).some(({ stack }) => stack === name));
      return push(sim, holder, Object.fromEntries(added.map((name) => [name, undefined])));
    },
  ],
  [
    /ready for review/,
    (sim, holder) => {
      sim.repository.change(holder, { draft: false });
      return sim.resolve(holder, { replan: {} });
    },
  ],
  [
    /`planlock apply/,
    (sim, holder) => {
      const decision = sim.apply(holder);
      for (const apply of sim.running) sim.endApply(apply, "applied");
      return decision;
    },
  ],
  [/`planlock plan`/, (sim, holder) => plan(sim, holder)],
  [
    /^Merge/,
    (sim, holder) => {
      sim.repository.merge(holder, sim.now);
      sim.resolve(holder);
      sim.followBase();
    },
  ],
];

function follow(sim, holder, advice = "") {
  const text = sim.product.renderAdvice(advice);
  return READINGS.find(([words]) => words.test(text))?.[1](sim, holder, text);
}

function adviceFor(sim, holder) {
  const view = sim.view(holder);
  if (!view || (view.state !== "open" && view.held.length === 0)) return undefined;
  return sim.product.explainVerdict(sim.product.verdictOf(view), view);
}

/** Lets every run end and faults stop, then plays to the end. Returns the advice that still stands. */
export function followRemedies(sim) {
  for (const apply of sim.running) sim.endApply(apply, "killed");
  sim.sweep();
  // What the sweep does for a pull request whose last event was lost.
  for (const holder of Object.keys(sim.ledger.changes)) sim.resolve(holder, { replan: {} });

  const advised = () => Object.keys(sim.ledger.changes).filter((holder) => adviceFor(sim, holder));
  for (let round = 0; round < MOST_ROUNDS && advised().length > 0; round++) {
    for (const holder of advised()) {
      const { refusal } = follow(sim, holder, adviceFor(sim, holder)?.remedy) ?? {};
      if (refusal) follow(sim, holder, sim.product.explain(refusal).remedy);
    }
    sim.reconcile();
  }
  return advised().map((holder) => `${holder}: ${sim.product.sentence(adviceFor(sim, holder))}`);
}
