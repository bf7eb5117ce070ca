import { decide } from "../../../src/core/domain/ledger/decide.js";
import { recordPublished } from "../../../src/core/domain/ledger/recording.js";
import { unlockableBy } from "../../../src/core/domain/ledger/sandboxes.js";
import { emptyLedger } from "../../../src/core/domain/ledger/state.js";
import * as make from "./events.js";

const HOLDER = "sandbox:#1";

test("giving up one copy keeps the copy that is still in use, and wakes the sandbox", () => {
  let [ledger, count] = [emptyLedger(), 0];
  const commit = (event) => (ledger = decide(ledger, { ...event, ...make.stamp(++count, make.START) }).ledger);
  const observe = (stacks, more) => {
    const details = { kind: "sandbox", spec: { stacks: ["app"], expires: make.START + make.HOUR } };
    commit(make.observed(HOLDER, stacks, { details, ...more }));
  };
  const records = () => ledger.changes[HOLDER].stacks;
  observe([make.affected("app"), make.affected("db")], { replan: make.replan("ticket") });
  const plans = records().map((record) => make.planResult(ledger, HOLDER, record));
  commit(make.planned(HOLDER, "ticket", plans));
  commit(make.claimed(HOLDER, `head${HOLDER}`, "claim", records()));
  commit(make.finished("claim", ["app", "db"]));
  observe([make.affected("app"), make.affected("db", { presence: "deleted" })], { version: 2 });

  expect(unlockableBy(ledger, HOLDER)).toEqual(["db"]);
  commit(make.unlocked(HOLDER, { stacks: ["db"], force: true, reason: "destroyed by hand" }));
  expect(ledger.changes[HOLDER]).toMatchObject({ state: "open", stacks: [{ name: "app" }] });
  expect(Object.keys(ledger.locks)).toEqual([make.keyOf("app")]);
  expect(ledger.outbox.map(({ task }) => task.kind)).toEqual(["wake"]);
});

const destroyed = { name: "app", key: "app", presence: "deleted", fate: "abandon", dependsOn: [], upstream: [] };

test.each([
  ["a copy that is gone", "sandbox", destroyed, []],
  ["a copy that is yet to be destroyed", "sandbox", { ...destroyed, fate: "destroy" }, ["app"]],
  ["a copy that was not to be destroyed", "sandbox", { ...destroyed, presence: "present" }, ["app"]],
  ["a branch's stack that is gone", "branch", destroyed, ["app"]],
])("the states that the ledger keeps when it forgets %s", (_, kind, record, expected) => {
  const changes = { [HOLDER]: { kind, state: "closed", head: "head", version: 1, stacks: [record] } };
  const ledger = { ...emptyLedger(), changes, states: { app: { applies: 2 } }, stats: { app: {} } };
  const publications = [{ holder: HOLDER, head: "head", fingerprints: [], closed: true, at: make.START }];
  recordPublished(ledger, { tasks: [], publications });
  expect([ledger.changes, Object.keys(ledger.states), Object.keys(ledger.stats)]).toEqual([{}, expected, expected]);
});
