// Shows that the soak's judge bites: each record here breaks one promise.
import { judge } from "../../../scripts/soak/judge.js";

const change = (name, more) => ({
  ...{ name, resource: name, stacks: ["db"], valueIn: () => `${name}-v1`, pull: { state: "merged" } },
  approvals: [{ at: 5, shown: `+ input = "${name}-v1"` }],
  ...more,
});

function apply(runId, at, ...values) {
  const resources = values.map((value) => ({ name: value[0], instances: [{ attributes: { input: { value } } }] }));
  return ["lock", "write", "unlock"].map((type) => ({ name: "db", type, at, runId, state: { resources } }));
}

const a = change("a", { openedAt: 1, inLineAt: 2, leftAt: 30 });
const b = change("b", { openedAt: 3, inLineAt: 4, leftAt: 40 });
const [first, second] = [apply(1, 10, "a-v1"), apply(2, 20, "a-v1", "b-v1")];
const reversed = [...apply(1, 10, "b-v1"), ...apply(2, 20, "a-v1", "b-v1")];
const conflictAt = (at) => [first[0], { name: "db", type: "conflict", at, runId: 3 }, ...first.slice(1), ...second];

function kindsFound(record) {
  const endedAt = new Map([[1, 12]]);
  const sound = { history: [...first, ...second], changes: [a, b], endedAt, lockRecords: [], hung: [], violations: [] };
  return judge({ ...sound, rollbacks: [], lastPlan: "### Plan: 5 to add", ...record }).map(({ kind }) => kind);
}

test.each([
  ["applies take turns", {}],
  ["an engine meets the lock of a run that has died", { history: conflictAt(13) }],
  ["two arrivals race, and the later is served first", { history: reversed, changes: [{ ...a, inLineAt: 4 }, b] }],
  ["one apply serves two", { history: [...apply(1, 10, "b-v1"), ...apply(1, 11, "a-v1", "b-v1")] }],
  ["a run rolls its own apply back", { history: [...apply(3, 7, "a-v1"), ...apply(3, 8), ...first, ...second] }],
  [
    "a person asks for a rollback",
    { history: [...apply(3, 7, "a-v1"), ...apply(4, 8), ...first, ...second], rollbacks: [4] },
  ],
])("nothing is found where %s", (_, record) => {
  expect(kindsFound(record)).toEqual([]);
});

// prettier-ignore
test.each([
  ["overlappingApplies", "an engine meets the lock of a live run", { history: conflictAt(11) }],
  ["overlappingApplies", "an apply undoes another's", { history: [...first, ...apply(3, 15, "b-v1"), ...second] }],
  ["unreviewedApplies", "another value was approved", { history: [...apply(3, 8, "a-v10"), ...first, ...second] }],
  ["unreviewedApplies", "the approval came too late", { changes: [a, { ...b, approvals: [{ ...b.approvals[0], at: 21 }] }] }],
  ["overtakes", "a later arrival is served first", { history: reversed }],
  ["stuckLocks", "the backend stays locked", { history: [...first, ...second.slice(0, 2)] }],
  ["stuckLocks", "a lock record stays", { lockRecords: ["#1 holds the lock on db"] }],
  ["stuckLocks", "a pull request never gets through", { history: first, changes: [a, { ...b, pull: { state: "open" } }] }],
  ["falseGreens", "what was merged is not live", { history: first }],
  ["baseNotEmpty", "the base would destroy something", { lastPlan: "### Plan: 1 to destroy, 5 to add" }],
  ["brokenRuns", "a run hangs", { hung: [2] }],
])("%s counts where %s", (kind, _, record) => {
  expect(kindsFound(record)).toEqual([kind]);
});
