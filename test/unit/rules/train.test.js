import {
  afterUndo,
  isMembersFault,
  isUnmoved,
  mayStartTrain,
  trainObstacles,
} from "../../../src/core/domain/rules/train.js";
import { jobOf, kindsOf, ledgerWith, pullWith, viewWith } from "./facts.js";

test.each([
  [["on-merge", "unchanged"], {}, []],
  [["unchanged"], { draft: true }, ["needs-no-train"]],
  [["on-merge"], { draft: true }, ["draft"]],
  [["on-merge", "errored"], {}, ["gate-shut"]],
  [["on-merge", "unchanged"], { unapproved: ["stack1"] }, []],
  [["on-merge", "on-merge"], { unapproved: ["stack0", "stack1"] }, ["unreviewed"]],
  [["on-merge", "planning"], { unapproved: ["stack0"], draft: true }, ["draft", "gate-shut", "unreviewed"]],
])("stacks that are %j, with %j, meet the obstacles %j", (kinds, { draft = false, unapproved = [] }, expected) => {
  const reviewOf = ({ name }) => ({
    refusals: unapproved.includes(name) ? [{ kind: "unreviewed", stacks: [name] }] : [],
  });
  expect(kindsOf(trainObstacles(viewWith(kinds, { mode: "train" }), reviewOf, draft))).toEqual(expected);
});

test.each([
  [{}, true],
  [{ state: "merged" }, false],
  [{ draft: true }, false],
  [{ head: "pushed" }, false],
  [{ baseRef: "release" }, false],
])("a pull request that now has %j is unmoved: %s", (now, expected) => {
  expect(isUnmoved(pullWith(now), pullWith())).toBe(expected);
});

test.each([
  ["under its own lease", {}, true],
  ["without a lease", { branches: {} }, false],
  ["under another job's lease", { branches: { main: { lease: { job: jobOf(2) } } } }, false],
  ["after a train that left a dirty stack", { locks: { app: { holder: "train:main", dirty: {} } } }, false],
  ["after a train that left a clean lock", { locks: { app: { holder: "train:main" } } }, true],
  ["beside another branch's dirty train", { locks: { app: { holder: "train:release", dirty: {} } } }, true],
])("whether a job may start a train %s", (_, parts, expected) => {
  const ledger = ledgerWith({ branches: { main: { lease: { job: jobOf(1) } } }, ...parts });
  expect(mayStartTrain(ledger, "main", jobOf(1))).toBe(expected);
});

test.each([
  [[{ outcome: "applied" }, { outcome: "failed" }], true],
  [[{ outcome: "applied" }, { outcome: "interrupted" }], false],
  [[{ outcome: "failed", backendLocked: true }], false],
])("%j may be a member's fault: %s", (results, expected) => {
  expect(isMembersFault(results)).toBe(expected);
});

// prettier-ignore
test.each([
  ["abc", false, "moved", 1, { kind: "retry" }],
  ["a", false, "moved", 1, { kind: "retry" }],
  ["a", false, "moved", 0, { kind: "blame", member: "a" }],
  ["a", true, "moved", 1, { kind: "blame", member: "a" }],
  ["ab", false, "differs", 1, { kind: "split", halves: [["a"], ["b"]] }],
  ["abc", true, "differs", 1, { kind: "split", halves: [["a", "b"], ["c"]] }],
])("after the train %s (failed: %s, refused as %s, %i retries left) comes %j", (members, failed, kind, retries, next) => {
  expect(afterUndo([...members], failed, [{ kind }], retries)).toEqual(next);
});
