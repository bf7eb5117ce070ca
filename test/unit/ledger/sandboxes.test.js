import { decide } from "../../../src/core/domain/ledger/decide.js";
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
