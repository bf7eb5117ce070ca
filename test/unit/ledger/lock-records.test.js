// What the lock records keep for a rebuild.
import { decodeHolding, encodeHolding, holdingsOf, recordSteps } from "../../../src/core/domain/ledger/lock-records.js";
import { change, holding, ledgerOf, lock, stack } from "./guards/parts.js";

const waiters = (count) =>
  Array.from({ length: count }, (_, n) => ({ holder: `#${n + 2}`, wants: { app: "app" }, since: n }));

test.each([
  [2, { app: "app" }],
  [200, undefined],
])("a queue of %i keeps its order, and its stacks if they fit", (count, wants) => {
  const ledger = holding({ lockRecords: { "#0": 1, "#1": 1 }, queue: waiters(count) });
  const [other, awaited] = holdingsOf(ledger).map((each) => decodeHolding(encodeHolding(each)));
  expect([other.queue, awaited.queue]).toEqual([undefined, waiters(count).map((waiter) => ({ ...waiter, wants }))]);
});

test("any number of unsaved states fit", () => {
  const unsaved = { lineage: "first", serial: 2 };
  const states = Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`key${n}`, { applies: 1, unsaved }]));
  const holdings = holdingsOf(ledgerOf({ states: { ...states, saved: { applies: 1 } } }));
  expect(holdings.map((each) => Object.keys(each.unsaved).length)).toEqual([50, 50, 20]);
});

test.each([
  ["a freeze", { freeze: { by: "maya", reason: "release", at: 1 } }],
  ["an unsaved state", { states: { app: { applies: 1, unsaved: { lineage: "first", serial: 2 } } } }],
])("the record of %s comes back if it is closed, and goes when the block does", (_, facts) => {
  const record = { ...recordSteps(ledgerOf(facts), [])[0].holding, id: 1, state: "open" };
  const steps = (ledger, state) => recordSteps(ledger, [{ ...record, state }]).map(({ kind }) => kind);
  expect(steps(ledgerOf(facts), "open")).toEqual([]);
  expect(steps(ledgerOf(facts), "closed")).toEqual(["show"]);
  expect(steps(ledgerOf(), "open")).toEqual(["retire"]);
});

test("a branch's rules are those from before the stack that it has locked, or else its first", () => {
  const stacks = [stack({ from: "first" }, "db"), stack({ from: "locked" })];
  const changes = { "branch:main": change("branch", { stacks }), "branch:qa": change("branch", { stacks }) };
  const ledger = ledgerOf({
    ...{ changes, locks: { app: lock("branch:main") }, lockRecords: { "branch:main": 1 } },
    queue: [{ holder: "branch:qa", wants: { app: "app" }, since: 0 }],
  });
  expect(holdingsOf(ledger)).toMatchObject([{ from: "locked", queue: [{ from: "first" }] }]);
});
