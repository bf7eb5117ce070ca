// A train's run, which may be killed or overtaken by anything at each `yield`. Unlike the real one, it never looks
// at GitHub again before it applies, and goes on when it is not its turn: only the ledger can stop it.
import * as events from "../../events.js";
import { STACKS, TRAIN } from "./railway.js";

const ROLLBACK = `rollback:${TRAIN}`;
const BRANCH = { branch: "main" };

export function* drive(sim, run, { holds }) {
  const { worker } = sim.ledger.branches.main ?? {};
  const dead = worker && !sim.runs.has(worker.job.run) ? worker.job : undefined;
  sim.commit({ kind: "turn-taken", ...BRANCH, from: "base", dead }, run);
  const hasTurn = sim.ledger.branches.main.worker.job.run === run;
  yield;

  if (hasTurn) yield* resume(sim, run);
  for (let more = true; more && sim.dirty.length === 0 && !sim.ledger.freeze; more = hasTurn) {
    const line = sim.product.lineFor(sim.ledger, "main").map(([holder, { head }]) => ({ holder, head }));
    if (line.length === 0) break;
    if (holds && hasTurn && line.length > 1) updateTickets(sim, run, [line.pop()], "held");
    yield* ride(sim, run, line);
  }
  if (hasTurn) sim.commit({ kind: "discarded", holder: TRAIN }, run);
  yield;
  sim.commit({ kind: "turn-ended", ...BRANCH }, run);
}

function updateTickets(sim, run, riders, state) {
  sim.commit({ kind: "seated", changes: riders.map((member) => ({ ...member, state })) }, run);
}

function reap(sim) {
  for (const { claim } of Object.values(sim.ledger.locks))
    if (claim && !sim.runs.has(claim.job.run)) sim.commit(events.interrupted(claim.id));
}

function* resume(sim, run) {
  reap(sim);
  const train = sim.ledger.pulls[TRAIN];
  if (train?.state !== "open") return;
  if (sim.dirty.length > 0) return yield* arrive(sim, run, train);
  if (train.outstanding) updateTickets(sim, run, train.riders, "off");
  sim.commit({ kind: "discarded", holder: TRAIN }, run);
}

function surveyOf(sim, riders) {
  const heads = riders.map(({ head }) => head);
  const stacks = STACKS.filter((name) => heads.some((head) => sim.heads.get(head).stacks.includes(name)));
  return [
    sim.affectedStacks(stacks, heads),
    { head: heads.join(), riders, version: sim.ledger.sequence, locking: "take" },
  ];
}

function* ride(sim, run, riders) {
  if (sim.plan(TRAIN, ...surveyOf(sim, riders), { run }).refusal) return;
  yield;
  const flaws = riders.map(({ head }) => sim.heads.get(head)).filter(({ flaw }) => flaw);
  const outcome = yield* apply(sim, run, TRAIN, (name) => flaws.some(({ stacks }) => stacks.includes(name)));
  if (outcome === "failed" && flaws.every(({ flaw }) => flaw === "safe")) yield* rollBack(sim, run);
  if (sim.dirty.length > 0 || outcome === "applied") return yield* arrive(sim, run, sim.ledger.pulls[TRAIN]);

  sim.commit({ kind: "discarded", holder: TRAIN }, run);
  if (outcome === "failed") updateTickets(sim, run, riders.slice(-1), "off");
  yield;
}

/** One stack after another, as layers are. */
function* apply(sim, run, holder, fails) {
  for (const { name } of sim.ledger.pulls[holder]?.stacks ?? []) {
    const { head, stacks = [] } = sim.ledger.pulls[holder] ?? {};
    const entry = stacks.find((entry) => entry.name === name);
    if (entry?.plan?.outcome === "empty") continue;
    const claim = `claim${sim.nextId()}`;
    if (!entry || sim.commit(events.claimed(holder, head, claim, [entry]), run).refusal) return "refused";
    sim.live[name] = `half of ${claim}`;
    yield;
    const outcome = fails(name) ? "failed" : "applied";
    if (outcome === "applied") sim.live[name] = entry.inputs;
    sim.commit(events.finished(claim, [name], outcome), run);
    yield;
    if (outcome === "failed") return outcome;
  }
  return "applied";
}

/** To the base's tip. It is also the command, which needs no turn. */
export function* rollBack(sim, run) {
  reap(sim);
  if (sim.dirty.length === 0 || Object.values(sim.ledger.locks).some(({ claim }) => claim)) return;
  const stacks = sim.affectedStacks(sim.dirty, []).map((stack) => ({ ...stack, baseInputs: [] }));
  sim.plan(ROLLBACK, stacks, { head: "tip", version: sim.ledger.sequence, locking: "keep" }, { run });
  yield* apply(sim, run, ROLLBACK, () => false);
}

function* arrive(sim, run, { riders, stacks }) {
  updateTickets(sim, run, riders, "applied");
  for (const member of riders) {
    yield;
    const isDeclined = sim.heads.get(member.head).unmergeable;
    if (sim.product.mayAutomerge(sim.ledger, member) && !isDeclined) sim.merge(member.holder, member.head);
    yield;
    if (sim.pulls.get(member.holder).state === "merged") sim.change(member.holder);
    else if (isDeclined && sim.dirty.length === 0) updateTickets(sim, run, [member], "off");
  }
  const [, facts] = surveyOf(sim, riders);
  const after = stacks.map(({ name, inputs }) => events.affected(name, { inputs, baseInputs: [sim.codeAt(name)] }));
  sim.commit(events.observed(TRAIN, after, { ...facts, locking: "keep" }), run);
  sim.commit({ kind: "delivered", holder: TRAIN, outstanding: [] }, run);
}
