import { owedIn, oweStaleGates } from "../../../src/core/domain/rules/owed-gates.js";
import * as make from "../ledger/events.js";
import { Playing } from "../ledger/playing.js";

/** The holders whose gates are owed after a step. #1 begins with a green gate, and #2 with a shut one. */
function owedAfter(step) {
  const it = new Playing();
  it.plan("#1", []);
  it.commit(make.observed("#2", [make.affected("db")]));
  const before = it.ledger;
  const after = structuredClone(before);
  step(after.changes);
  for (const run of [1, 2]) oweStaleGates(before, after, make.stamp(run, make.START));
  return owedIn(after, "shut-gate").map(({ holder }) => holder);
}

const problem = { kind: "head-missing" };

test.each([
  ["nothing changes", () => undefined, []],
  ["a green gate is to fail", (changes) => Object.assign(changes["#1"], { problem }), ["#1"]],
  ["its pull request is closed", (changes) => Object.assign(changes["#1"], { state: "closed" }), ["#1"]],
  ["it is merged", (changes) => Object.assign(changes["#1"], { state: "merged" }), []],
  ["it has a new head", (changes) => Object.assign(changes["#1"], { problem, head: "new" }), []],
  ["a shut gate is to fail", (changes) => Object.assign(changes["#2"], { problem }), []],
])("the gates that are owed where %s", (_, step, expected) => {
  expect(owedAfter(step)).toEqual(expected);
});

test.each([
  [
    "had grown too old unnoticed, and is then outdated by an apply",
    -1,
    (after) => (after.states[make.keyOf("app")] = { applies: 1 }),
    ["#1"],
  ],
  ["had grown too old, and nothing else happens", -1, () => undefined, []],
  ["is exchanged for one that is too old", 1, (after) => (after.changes["#1"].stacks[0].plan.expires -= 2), ["#1"]],
])("the gates that are owed where an empty plan %s", (_, left, step, expected) => {
  const it = new Playing();
  it.plan("#1", [make.affected("app")]);
  const before = structuredClone(it.ledger);
  Object.assign(before.changes["#1"].stacks[0].plan, { outcome: "empty", expires: make.START + left });
  const after = structuredClone(before);
  step(after);
  oweStaleGates(before, after, make.stamp(1, make.START));
  expect(owedIn(after, "shut-gate").map(({ holder }) => holder)).toEqual(expected);
});

test("a run owes only the tasks of the kind asked for, and of its own scope", () => {
  const due = (holder, kind) => ({ holder, task: { kind } });
  const outbox = [due("#1", "shut-gate"), due("#2", "wake"), due("#3~0123abcd", "shut-gate")];
  expect(owedIn({ outbox, scopes: [{ tag: "0123abcd" }] }, "shut-gate")).toEqual([outbox[0]]);
});
