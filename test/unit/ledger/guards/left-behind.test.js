// What a failed or interrupted apply leaves behind, and who may take it over.
import { expect, test } from "@jest/globals";
import { adopt, unlock } from "../../../../src/core/domain/ledger/commands.js";
import { updateRecords } from "../../../../src/core/domain/ledger/observing.js";
import { unlockableBy } from "../../../../src/core/domain/ledger/sandboxes.js";
import { statusesOf } from "../../../../src/core/domain/ledger/stack-status.js";
import { stoppageOf } from "../../../../src/core/domain/ledger/trains.js";
import { change, DIRTY, event, holding, ledgerOf, lock, NOW, planned, pull, stack, tasksIn } from "./parts.js";

const statusIn = (ledger) => statusesOf(ledger, "#1", NOW)[0].status;

test.each([
  [{ dirty: DIRTY }, undefined],
  [null, true],
])("a failed apply whose lock is %j", (held, released) => {
  expect(statusIn(holding({ record: planned({ used: "failed" }), lock: held }))).toEqual({ kind: "failed", released });
});

test("a failed plan notes that it reads a stack outside the change", () => {
  const record = { ...planned({ outcome: "errored" }), upstream: ["db"] };
  expect(statusIn(holding({ record }))).toEqual({ kind: "errored", readsOthers: true });
});

test("an interrupted apply stays with its state, and with no other", () => {
  const moved = [stack({ key: "app", plan: undefined }, "web"), stack({ plan: undefined }, "db")];
  const records = updateRecords(ledgerOf(), "#1", [stack(planned({ used: "interrupted" }))], moved);
  expect(records.map(({ plan }) => plan?.used)).toEqual(["interrupted", undefined]);
  expect(
    updateRecords(ledgerOf(), "sandbox:#1", records, [stack({ presence: "deleted", key: "app", plan: undefined })])[0]
      .plan,
  ).toBeUndefined();
});

test("the dirty stack of an open pull request cannot be adopted", () => {
  const ledger = holding({ lock: { dirty: DIRTY }, changes: { "#2": pull() } });
  expect(adopt(ledger, event({ holder: "#2", stacks: ["app"], dependents: {} })).kind).toBe("in-use");
});

test("unlocking beside a stranded stack starts no run", () => {
  const ledger = holding({ pull: { stacks: [stack(), stack({ presence: "stranded" }, "db")] } });
  unlock(ledger, event({ stacks: ["app"] }));
  expect(tasksIn(ledger)).toEqual([]);
});

test("a sandbox's copy whose code is lost can be unlocked", () => {
  const changes = { "sandbox:#1": change("sandbox", { problem: { kind: "code-lost", stacks: ["app"] } }) };
  expect(unlockableBy(ledgerOf({ changes, locks: { app: lock("sandbox:#1") } }), "sandbox:#1")).toEqual(["app"]);
});

test.each([
  ["has stopped with this stack", [], DIRTY, "app", ["app"]],
  ["has stopped with another", [], DIRTY, "db", []],
  ["has stopped with nothing applied", [], undefined, "app", undefined],
  ["is applying", undefined, DIRTY, "app", undefined],
])("what holds a pull request up where the train %s", (_, outstanding, dirty, name, stacks) => {
  const locks = { [name]: lock("train:main", { dirty }, name) };
  const ledger = ledgerOf({ changes: { "train:main": change("train", { outstanding }) }, locks });
  expect(stoppageOf(ledger, pull())?.stacks).toEqual(stacks);
});
