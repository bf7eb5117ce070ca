import { isLeftBehind, want } from "../../../../src/core/domain/ledger/locks.js";
import { adjustLocks, hasAllLocks, retryCycles, targetOf } from "../../../../src/core/domain/ledger/needs.js";
import { sweep } from "../../../../src/core/domain/ledger/repairs.js";
import { noteRolledBack } from "../../../../src/core/domain/ledger/rollbacks.js";
import { ABSENT } from "../../../../src/core/domain/ledger/state.js";
import { viewOf } from "../../../../src/core/domain/ledger/view.js";
import {
  change,
  DIRTY,
  event,
  holdersIn,
  holding,
  ledgerOf,
  lock,
  NOW,
  PROBLEM,
  stack,
  STAMP,
  tasksIn,
} from "./parts.js";

test.each([
  ["pull-request", {}, false],
  ["pull-request", { state: "closed" }, true],
  ["branch", {}, false],
  ["branch", { outstanding: [] }, true],
  ["train", { outstanding: [] }, true],
  ["sandbox", { outstanding: [] }, false],
])("a %s with %j is left behind: %s", (kind, more, expected) => {
  expect(isLeftBehind(ledgerOf({ changes: { holder: change(kind, more) } }), "holder")).toBe(expected);
});

test("the search for a wait cycle ends at a cycle among other holders", () => {
  const locks = { a: lock("#2", { dirty: DIRTY }), b: lock("#3", { dirty: DIRTY }) };
  const queue = [
    { holder: "#2", wants: { b: "b" } },
    { holder: "#3", wants: { a: "a" } },
  ];
  const ledger = ledgerOf({ locks, queue });
  expect(want(ledger, "#1", { a: "a" }, STAMP)).toBeUndefined();
  expect(ledger.queue.map(({ holder }) => holder)).toEqual(["#2", "#3", "#1"]);
});

test("a wait that closes no cycle costs a pull request's other scopes no lock", () => {
  const locks = { a: lock("#2"), b: lock("#1~0000000b") };
  const ledger = ledgerOf({ locks, queue: [{ holder: "#3", wants: { b: "b" } }] });
  want(ledger, "#1", { a: "a" }, STAMP);
  expect(holdersIn(ledger)).toEqual(["#2 a", "#1~0000000b b"]);
});

test("two scopes of one branch can wait for each other", () => {
  const [own, other] = ["branch:main", "branch:main~0000000b"];
  const locks = { a: lock(own, { dirty: DIRTY }), b: lock(other, { dirty: DIRTY }) };
  const ledger = ledgerOf({ locks, queue: [{ holder: other, wants: { a: "a" } }] });
  expect(want(ledger, own, { b: "b" }, STAMP)).toEqual([own, other]);
});

test("an apply makes a state match its stack's inputs, or their absence", () => {
  expect([stack(), stack({ presence: "deleted" })].map(targetOf)).toEqual(["new", ABSENT]);
});

test.each([
  ["is planned by itself", "take", {}, ["#1 app"]],
  ["is only to keep its locks", "keep", {}, []],
  ["is planned on a command, and has had none", "take", { autoplan: false, plan: undefined }, []],
  ["is planned on a command, and has had one", "take", { autoplan: false }, ["#1 app"]],
])("the locks taken for a stack that %s", (_, locking, record, expected) => {
  const ledger = holding({ lock: null, record });
  adjustLocks(ledger, "#1", locking, STAMP);
  expect(holdersIn(ledger)).toEqual(expected);
});

test("a rollback takes no lock of its own", () => {
  const ledger = ledgerOf({ changes: { "rollback:#1": change("rollback") } });
  adjustLocks(ledger, "rollback:#1", "take", STAMP);
  expect(holdersIn(ledger)).toEqual([]);
});

test.each([
  ["that nothing stops", {}, ["#1 app"]],
  ["with a problem", { pull: { problem: PROBLEM } }, []],
  ["that is being planned", { record: { planning: {} } }, []],
])("the locks of a change %s, once its wait cycle is gone", (_, { pull, record }, expected) => {
  const ledger = holding({ lock: null, record, pull: { cycle: ["#1", "#2"], ...pull } });
  retryCycles(ledger, STAMP);
  expect(holdersIn(ledger)).toEqual(expected);
});

const matching = (more) => ({ dirty: { ...DIRTY, matches: "old", ...more } });
const reading = (db, record) => ({ record: { upstream: ["db"], ...record }, locks: { db: lock("#1", db, "db") } });

// prettier-ignore
test.each([
  ["matches the base", {}, false],
  ["matches nothing that is known", { lock: matching({ matches: undefined }) }, true],
  ["matches the base from before a problem", { pull: { problem: PROBLEM } }, true],
  ["matches the base, and has an unsaved state", { states: { app: { applies: 0, unsaved: {} } } }, true],
  ["was applied for another base", { lock: matching({ baseRef: "release" }) }, true],
  ["matches its own base at the close", { lock: matching({ baseRef: "release" }), pull: { state: "closed" } }, false],
  ["reads a dirty stack", reading({ dirty: DIRTY }), true],
  ["reads a clean stack", reading({}), false],
  ["reads a stack with its own key", { record: { upstream: ["app"] } }, false],
  ["is destroyed, and read a dirty stack", { ...reading({ dirty: DIRTY }, { baseInputs: [ABSENT] }), lock: matching({ matches: ABSENT }) }, false],
])("whether a stack stays dirty that %s", (_, facts, expected) => {
  const ledger = holding({ lock: matching(), ...facts });
  adjustLocks(ledger, "#1", "keep", STAMP);
  expect(ledger.locks.app?.dirty !== undefined).toBe(expected);
});

test.each([
  ["#1", "pull-request", []],
  ["branch:main", "branch", ["branch:main app"]],
])("the locks of %s once it is rolled back to its base", (holder, kind, expected) => {
  const ledger = ledgerOf({ changes: { [holder]: change(kind) }, locks: { app: lock(holder, matching()) } });
  noteRolledBack(ledger, holder, "app", STAMP);
  expect(holdersIn(ledger)).toEqual(expected);
});

test("a stack that is still dirty after its rollback keeps its holder's place in the queue", () => {
  const queue = ["#1", "#3"].map((holder) => ({ holder, wants: { db: "db" }, since: NOW }));
  const pull = { stacks: [stack(), stack({}, "db")] };
  const ledger = holding({ pull, lock: { dirty: DIRTY }, locks: { db: lock("#2", {}, "db") }, queue });
  noteRolledBack(ledger, "#1", "app", STAMP);
  expect([holdersIn(ledger), ledger.queue.map(({ holder }) => holder)]).toEqual([
    ["#1 app", "#2 db"],
    ["#1", "#3"],
  ]);
});

test.each([
  ["is idle", {}, 10, ["#1 warn-idle"]],
  ["was active lately", {}, 9, []],
  ["is idle, and has applied", { dirty: DIRTY }, 10, []],
])("what the sweep tells a holder that others wait for, and that %s", (_, held, later, expected) => {
  const ledger = holding({ lock: held, queue: [{ holder: "#2", wants: { app: "app" } }] });
  sweep(ledger, event({ at: NOW + later, idleTimeout: 10, wake: [] }));
  expect(tasksIn(ledger)).toEqual(expected);
});

test.each([
  ["another holder's lock", {}, "#2"],
  ["its own lock", { lock: {} }, undefined],
  ["a lock that its merge will take", { pull: { mode: "after-merge" } }, undefined],
  ["a lock after its close", { pull: { state: "closed" } }, undefined],
])("the rival that a pull request sees in %s", (_, facts, rival) => {
  expect(viewOf(holding({ lock: { holder: "#2" }, ...facts }), "#1", NOW).stacks[0].rival?.holder).toBe(rival);
});

test("a waiter is told only of the stacks that it waits for", () => {
  const queue = [{ holder: "#1", wants: { app: "app" } }];
  const ledger = holding({ lock: { holder: "#2" }, locks: { db: lock("#2", {}, "db") }, queue });
  expect(viewOf(ledger, "#1", NOW).wait.holders).toMatchObject([{ holder: "#2", stacks: ["app"] }]);
});

test("an unknown holder has no view", () => {
  expect(viewOf(holding(), "#2", NOW)).toBeUndefined();
});

test.each([
  ["has its stack's lock", {}, true],
  ["lacks it", { lock: null }, false],
  ["waits for another", { queue: [{ holder: "#1", wants: { db: "db" } }] }, false],
])("whether a pull request that %s has all its locks", (_, facts, expected) => {
  expect(hasAllLocks(holding(facts), "#1", NOW)).toBe(expected);
});
