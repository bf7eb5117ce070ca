// When a state counts as matching its branch again, and what the ledger may then forget.
import { noteForced, noteMatch } from "../../../../src/core/domain/ledger/forced.js";
import { adjustLocks } from "../../../../src/core/domain/ledger/needs.js";
import { recordPublished } from "../../../../src/core/domain/ledger/recording.js";
import { sweep } from "../../../../src/core/domain/ledger/repairs.js";
import { DIRTY, event, holding, ledgerOf, lock, NOW, OTHER_JOB, STAMP, tasksIn } from "./parts.js";

test.each([
  ["app", "main", ["#1 resolve-forced"]],
  ["db", "main", []],
  ["app", "release", []],
])("a match of %s with %s leaves the tasks %j about a forced lock on the dirty app", (key, baseRef, tasks) => {
  const ledger = ledgerOf();
  noteForced(ledger, "#1", "topic", [
    ["app", lock("#1", { dirty: DIRTY })],
    ["db", lock("#1", {}, "db")],
  ]);
  noteMatch(ledger, key, baseRef, STAMP);
  expect(tasksIn(ledger)).toEqual(tasks);
});

test.each([
  ["its own base", {}, "main", "base"],
  ["another base", {}, "release", undefined],
  ["its own base, but only by a refresh", { options: { refreshOnly: true } }, "main", undefined],
])("a closed pull request's stack that matches %s", (_, record, baseRef, lastGood) => {
  const ledger = holding({
    ...{ record, pull: { state: "closed" }, states: { app: { applies: 1 } } },
    lock: { dirty: { ...DIRTY, baseRef, matches: "old" } },
  });
  adjustLocks(ledger, "#1", "keep", STAMP);
  expect([ledger.locks.app?.dirty, ledger.states.app.lastGood]).toEqual([undefined, lastGood]);
});

test.each([
  [{ dirty: DIRTY }, true],
  [null, false],
])("a closed pull request with the lock %j is kept once its close is published: %s", (held, isKept) => {
  const ledger = holding({ pull: { state: "closed" }, lock: held });
  const publications = [{ holder: "#1", head: "head", fingerprints: [], closed: true, at: NOW }];
  recordPublished(ledger, event({ tasks: [], publications }));
  expect("#1" in ledger.changes).toBe(isKept);
});

test.each([
  [{ ticket: "t", job: STAMP.job }, false],
  [{ ticket: "t", job: OTHER_JOB }, true],
  [undefined, false],
])("after a job has ended, the sweep leaves the mark %j: %s", (planning, stays) => {
  const ledger = holding({ record: { planning } });
  sweep(ledger, event({ idleTimeout: 1, wake: [], ended: [STAMP.job] }));
  expect(ledger.changes["#1"].stacks[0].planning !== undefined).toBe(stays);
});
