// The ledger comes to the same result whether an event is early, late or repeated.
import { decodeHolding, encodeHolding, mayOmitStacks } from "../../../src/core/domain/ledger/lock-records.js";
import * as make from "./events.js";
import { Playing } from "./playing.js";

const [APP, DB] = [make.affected("app"), make.affected("db")];
const MERGED = { merged: true, version: 5, closedAt: 5 };

test("a close that overtakes the first plan leaves no lock, and a reopening still counts", () => {
  const it = new Playing();
  it.commit(make.closed("#1", [], { version: 2, closedAt: 2 }));
  expect(it.plan("#1", [APP], { version: 1 }).refusal).toEqual({ kind: "superseded" });
  expect(it.held()).toEqual([]);

  it.plan("#1", [APP], { version: 3 });
  expect(it.held()).toEqual(["#1 app"]);
});

test("a merge that follows a close which was dealt with is reported", () => {
  const it = new Playing();
  it.commit(make.closed("#1", [], { version: 2, closedAt: 2 }));
  it.commit(make.closed("#1", [APP], MERGED));
  expect(it.tasks()).toEqual(["#1 report-outstanding"]);
});

test.each([
  ["a comment", 0],
  ["hundreds of other pull requests", 250],
])("an applied merge is not reported when its close is repeated after %s", (_, others) => {
  const it = new Playing();
  const merged = [{ ...APP, baseInputs: [APP.inputs] }];
  it.plan("#1", [APP]);
  it.apply("#1", "app");
  it.commit(make.closed("#1", merged, MERGED));
  it.commit(make.published([], [make.publication(it.ledger, "#1", make.START)]));
  for (let n = 10; n < 10 + others; n++) it.commit(make.closed(`#${n}`, [], { version: n, closedAt: n }));

  expect(it.commit(make.closed("#1", merged, { ...MERGED, version: 999 })).kind).toBe("unchanged");
});

test("a dirty stack is not clean for matching a branch that it was not applied for", () => {
  const it = new Playing();
  it.plan("#1", [APP]);
  it.apply("#1", "app");
  const matching = [{ ...APP, baseInputs: [APP.inputs] }];
  it.plan("#1", matching, { baseRef: "release" });
  expect(it.held()).toEqual(["#1 app"]);
  it.plan("#1", matching);
  expect(it.held()).toEqual([]);
});

test.each([
  ["unlocks", make.unlocked("#2")],
  ["is closed", make.closed("#2", [APP, DB])],
])("a refused wait cycle ends with the lock when the other pull request %s", (_, givingWay) => {
  const it = new Playing();
  it.plan("#1", [APP]);
  it.apply("#1", "app");
  it.plan("#2", [APP, DB]);
  it.plan("#1", [APP, DB]);
  expect(it.view("#1").cycle).toEqual(["#1", "#2"]);
  expect(it.commit(make.swept()).kind).toBe("unchanged");

  it.commit(givingWay);
  expect([it.view("#1").cycle, it.held(), it.tasks()]).toEqual([undefined, ["#1 app", "#1 db"], ["#1 wake"]]);
});

test("a waiter's options reach its turn, and a replacement lasts until it is applied", () => {
  const it = new Playing();
  const options = { replace: ["a.b"], target: ["a.b"] };
  const wake = () => {
    it.plan("#2", [APP], { replan: { stacks: ["app"], options: "owed" } });
    return it.ledger.changes["#2"].stacks[0].options;
  };
  it.plan("#1", [APP]);
  it.plan("#2", [APP], { replan: { stacks: ["app"], options } });
  it.commit(make.closed("#1", [APP]));

  expect(wake()).toEqual(options);
  expect(wake()).toEqual({ replace: ["a.b"] });
  it.apply("#2", "app");
  expect(wake()).toBeUndefined();
});

test("the sweep wakes a pull request that the ledger lacks or takes to be closed, and none that is merged", () => {
  const it = new Playing();
  it.plan("#1", [APP]);
  it.commit(make.closed("#1", [APP]));
  it.commit(make.closed("#2", [DB], MERGED));
  it.tasks();
  it.commit(make.swept({ wake: ["#1", "#2", "#3"] }));
  expect(it.tasks()).toEqual(["#1 wake", "#3 wake"]);
});

test.each([100, 370, 500, 5000])("a lock record of %i stacks that drops any is not trusted", (count) => {
  const names = Array.from({ length: count }, (_, n) => `environments/production/stack-${n}`);
  const stacks = Object.fromEntries(names.map((name) => [make.keyOf(name), name]));
  const read = decodeHolding(encodeHolding({ holder: "#1", serial: 1, stacks }));
  expect(mayOmitStacks(read)).toBe(Object.keys(read.stacks).length < count);
});

test("a rebuild gives unlisted stacks to whoever lists them, then changed them, then may have", () => {
  const it = new Playing();
  const wants = (...names) => Object.fromEntries(names.map((name) => [make.keyOf(name), name]));
  const event = make.rebuilt([
    { holder: "#1", serial: 1, stacks: ["a"] },
    { holder: "#2", serial: 2, stacks: ["b"] },
  ]);
  event.holders[0].unlisted = { changed: wants("a", "b"), all: wants("a", "b", "c", "d") };
  event.holders[1].unlisted = { changed: wants("c"), all: wants("a", "b", "c", "d") };
  it.commit(event);
  expect(it.held().sort()).toEqual(["#1 a", "#1 d", "#2 b", "#2 c"]);
});
