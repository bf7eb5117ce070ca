import fc from "fast-check";
import { ABSENT } from "../../../../src/core/domain/ledger/state.js";
import * as events from "../events.js";
import { STACKS } from "./repository.js";

const weighted = (weights) => fc.constantFrom(...Object.entries(weights).flatMap(([name, n]) => Array(n).fill(name)));
const pick = (list, n) => list[n % list.length];
const rarely = (n) => n % 5 === 4;

/** Few codes, so that pull requests often agree with each other, the base or what is live. */
function edit({ stack, n }) {
  const mayGo = stack === "db" || stack === "new";
  return { [stack]: pick(["v1", "v2", "v3", undefined, ...(mayGo ? [ABSENT, ABSENT] : ["v0", "v1"])], n) };
}

const stateOf = (sim, holder) => sim.repository.pulls.get(holder).state;
const announce = (sim, holder, { fates, n }) =>
  sim.resolve(holder, { replan: {}, locking: n % 7 === 6 ? "keep" : "take" }, fates);

/** Each is `[weight, play]`. */
const STEPS = {
  push: [
    14,
    (sim, holder, step) => {
      if (stateOf(sim, holder) !== "open") return;
      sim.repository.push(holder, edit(step), step.n > 56);
      announce(sim, holder, step);
    },
  ],
  toggleDraft: [
    1,
    (sim, holder, step) => {
      if (stateOf(sim, holder) !== "open") return;
      sim.repository.change(holder, { draft: !sim.repository.pulls.get(holder).draft });
      announce(sim, holder, step);
    },
  ],
  closeOrReopen: [
    3,
    (sim, holder, step) => {
      sim.repository.change(holder, { state: stateOf(sim, holder) === "open" ? "closed" : "open", closedAt: sim.now });
      announce(sim, holder, step);
    },
  ],
  merge: [
    3,
    (sim, holder, step) => {
      const { state, draft, conflicted } = sim.repository.pulls.get(holder);
      if (state !== "open" || draft || conflicted) return;
      sim.repository.merge(holder, sim.now);
      announce(sim, holder, step);
      sim.followBase(step.fates[1]);
    },
  ],
  pushToBase: [
    1,
    (sim, _, { stack, n, fates }) => {
      sim.repository.moveBase({ [stack]: pick(["v0", "v1", "v2"], n) });
      sim.followBase(fates[0]);
    },
  ],
  plan: [
    5,
    (sim, holder, { n, fates }) =>
      sim.resolve(
        holder,
        { replan: { stacks: STACKS, destroy: n % 2 === 0 }, errored: rarely(n), restored: n < 30 },
        fates,
      ),
  ],
  replanStale: [2, (sim, holder, { fates }) => sim.replanStale(holder, fates)],
  apply: [12, (sim, holder, { n, fates }) => sim.apply(holder, { careless: n % 3 === 2 }, fates[0])],
  endApply: [
    8,
    (sim, _, { n, fates }) => {
      const outcome = pick(["applied", "applied", "applied", "applied", "failed", "killed", "unsaved"], n);
      if (sim.running.length > 0) sim.endApply(pick(sim.running, n), outcome, fates[0]);
    },
  ],
  deliver: [10, (sim, _, { n }) => sim.delayed.splice(n % sim.delayed.length, 1)[0]?.()],
  lock: [
    2,
    (sim, holder, { stack, n, fates }) =>
      sim.send(events.locked(holder, { stacks: n < 20 ? [stack] : undefined, next: n % 2 === 1 }), fates[0]),
  ],
  unlock: [
    3,
    (sim, holder, { stack, n, fates }) =>
      sim.send(events.unlocked(holder, { stacks: n < 20 ? [stack] : undefined, force: n % 3 === 2 }), fates[0]),
  ],
  closeRecord: [
    1,
    (sim, holder, { fates }) =>
      sim.send(events.unlocked(holder, { record: sim.ledger.lockRecords[holder] ?? 0 }), fates[0]),
  ],
  adopt: [3, (sim, holder, { stack, fates }) => sim.send(events.adopted(holder, [stack]), fates[0])],
  abandon: [
    2,
    (sim, holder, { stack, fates }) => {
      const deleted = sim.ledger.changes[holder]?.stacks.find(({ presence }) => presence === "deleted");
      sim.send(events.abandoned(holder, [deleted?.name ?? stack]), fates[0]);
    },
  ],
  freezeOrLift: [2, (sim, _, { n, fates }) => sim.send(rarely(n) ? events.frozen() : events.unfrozen(), fates[0])],
  unlockState: [1, (sim, _, { stack, fates }) => sim.send(events.stateUnlocked(stack), fates[0])],
  sweep: [
    3,
    (sim, _, { n, fates }) => {
      sim.now += pick([0, 13, 80], n) * events.HOUR;
      sim.sweep(fates[0]);
    },
  ],
  reconcile: [4, (sim, _, { fates }) => sim.reconcile(fates[0])],
  loseLedger: [1, (sim, _, { n }) => rarely(n) && sim.loseLedger()],
};

const fate = weighted({ now: 12, late: 2, twice: 2, dropped: 1 });

export const histories = fc.array(
  fc.noBias(
    fc.record({
      does: weighted(Object.fromEntries(Object.entries(STEPS).map(([name, [weight]]) => [name, weight]))),
      author: fc.nat(3),
      stack: fc.constantFrom(...STACKS),
      n: fc.nat(59),
      fates: fc.tuple(fate, fate, fate),
    }),
  ),
  { maxLength: 120, size: "max" },
);

/** Each author has one pull request at a time, and opens the next once it is merged. */
export function play(sim, history) {
  const current = [];
  for (const step of history) {
    const { author, does } = step;
    if (!current[author] || stateOf(sim, current[author]) === "merged") current[author] = sim.repository.open();
    STEPS[does][1](sim, current[author], step);
  }
}
