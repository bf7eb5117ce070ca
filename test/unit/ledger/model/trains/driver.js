// A train's run, which may be killed or overtaken by anything at each `yield`. Unlike the real one, it never looks
// at GitHub again before it applies, and goes on without the lease: only the ledger can stop it.
import * as events from "../../events.js";
import { STACKS, TRAIN } from "./railway.js";

const ROLLBACK = `rollback:${TRAIN}`;
const BRANCH = { branch: "main" };

export function* drive(sim, run, { holds }) {
  const { lease } = sim.ledger.branches.main ?? {};
  const dead = lease && !sim.runs.has(lease.job.run) ? lease.job : undefined;
  sim.commit({ kind: "lease-taken", ...BRANCH, from: "base", dead }, run);
  const hasLease = sim.ledger.branches.main.lease.job.run === run;
  yield;

  if (hasLease) yield* resume(sim, run);
  for (let more = true; more && sim.dirty.length === 0 && !sim.ledger.freeze; more = hasLease) {
    const line = sim.product.lineFor(sim.ledger, "main").map(([holder, { head }]) => ({ holder, head }));
    if (line.length === 0) break;
    if (holds && hasLease && line.length > 1) updateLine(sim, run, [line.pop()], "held");
    yield* runTrain(sim, run, line);
  }
  if (hasLease) sim.commit({ kind: "discarded", holder: TRAIN }, run);
  yield;
  sim.commit({ kind: "lease-ended", ...BRANCH }, run);
}

function updateLine(sim, run, members, state) {
  sim.commit({ kind: "train-updated", members, state, reasons: [] }, run);
}

function endDeadClaims(sim) {
  for (const { claim } of Object.values(sim.ledger.locks))
    if (claim && !sim.runs.has(claim.job.run)) sim.commit(events.interrupted(claim.id));
}

function* resume(sim, run) {
  endDeadClaims(sim);
  const train = sim.ledger.changes[TRAIN];
  if (train?.state !== "open") return;
  if (sim.dirty.length > 0) return yield* mergeMembers(sim, run, train);
  if (train.outstanding) updateLine(sim, run, train.members, "removed");
  sim.commit({ kind: "discarded", holder: TRAIN }, run);
}

function trainOf(sim, members) {
  const heads = members.map(({ head }) => head);
  const stacks = STACKS.filter((name) => heads.some((head) => sim.heads.get(head).stacks.includes(name)));
  return [
    sim.affectedStacks(stacks, heads),
    {
      head: heads.join(),
      details: { kind: "train", authors: [], members },
      version: sim.ledger.sequence,
      locking: "take",
    },
  ];
}

function* runTrain(sim, run, members) {
  if (sim.plan(TRAIN, ...trainOf(sim, members), { run }).refusal) return;
  yield;
  const flaws = members.map(({ head }) => sim.heads.get(head)).filter(({ flaw }) => flaw);
  const outcome = yield* apply(sim, run, TRAIN, (name) => flaws.some(({ stacks }) => stacks.includes(name)));
  if (outcome === "failed" && flaws.every(({ flaw }) => flaw === "safe")) yield* rollBack(sim, run);
  if (sim.dirty.length > 0 || outcome === "applied") return yield* mergeMembers(sim, run, sim.ledger.changes[TRAIN]);

  sim.commit({ kind: "discarded", holder: TRAIN }, run);
  if (outcome === "failed") updateLine(sim, run, members.slice(-1), "removed");
  yield;
}

/** One stack after another, as layers are. */
function* apply(sim, run, holder, fails) {
  for (const { name } of sim.ledger.changes[holder]?.stacks ?? []) {
    const { head, stacks = [] } = sim.ledger.changes[holder] ?? {};
    const record = stacks.find((record) => record.name === name);
    if (record?.plan?.outcome === "empty") continue;
    const claim = `claim${sim.nextId()}`;
    if (!record || sim.commit(events.claimed(holder, head, claim, [record]), run).refusal) return "refused";
    sim.live[name] = `half of ${claim}`;
    yield;
    const outcome = fails(name) ? "failed" : "applied";
    if (outcome === "applied") sim.live[name] = record.inputs;
    sim.commit(events.finished(claim, [name], outcome), run);
    yield;
    if (outcome === "failed") return outcome;
  }
  return "applied";
}

/** To the base's tip. It is also the command, which needs no lease. */
export function* rollBack(sim, run) {
  endDeadClaims(sim);
  if (sim.dirty.length === 0 || Object.values(sim.ledger.locks).some(({ claim }) => claim)) return;
  const stacks = sim.affectedStacks(sim.dirty, []).map((stack) => ({ ...stack, baseInputs: [] }));
  const details = { kind: "rollback", authors: [] };
  sim.plan(ROLLBACK, stacks, { head: "tip", details, version: sim.ledger.sequence, locking: "keep" }, { run });
  yield* apply(sim, run, ROLLBACK, () => false);
}

function* mergeMembers(sim, run, { members, stacks }) {
  updateLine(sim, run, members, "applied");
  for (const member of members) {
    yield;
    const isDeclined = sim.heads.get(member.head).unmergeable;
    if (sim.product.mayMergeMember(sim.ledger, member) && !isDeclined) sim.merge(member.holder, member.head);
    yield;
    if (sim.pulls.get(member.holder).state === "merged") sim.resolve(member.holder);
    else if (isDeclined && sim.dirty.length === 0) updateLine(sim, run, [member], "removed");
  }
  const [, facts] = trainOf(sim, members);
  const after = stacks.map(({ name, inputs }) => events.affected(name, { inputs, baseInputs: [sim.codeAt(name)] }));
  sim.commit(events.observed(TRAIN, after, { ...facts, locking: "keep" }), run);
  sim.commit({ kind: "concluded", holder: TRAIN, outstanding: [] }, run);
}
