import { markOf } from "../../../src/core/domain/ledger/view.js";
import { describeMismatch } from "../../../src/core/domain/render/mismatch.js";
import { groupMismatches, stacksLeftOut, trainMismatches } from "../../../src/core/domain/rules/joint-plan.js";
import { fingerprintOf } from "./facts.js";

// Each letter is an object that a plan creates.
const resultOf = (text, recurs) => ({
  report: { fingerprint: fingerprintOf(...text), summary: { changes: [...text].map(() => ({ recurs })) } },
});
const open = (text) => ({ fingerprint: fingerprintOf(...text), pull: {} });
const merged = (text) => ({ ...open(text), pull: { merge: { stage: "taken" } } });
const FAILED = { failure: { cause: "It broke." } };
const named = (mismatches) => mismatches.map(({ kind, difference }) => difference?.kind ?? kind);

test.each([
  ["is the union of the reviewed plans", {}, []],
  ["has a change that nobody reviewed", { reviewed: [open("a")] }, ["added"]],
  ["lacks a reviewed change", { result: resultOf("a") }, ["missing"]],
  ["lacks what a failed apply touched", { result: resultOf("a"), touched: [markOf("b")] }, []],
  ["includes an unapplied merge", { reviewed: [merged("a"), open("b")] }, []],
  ["repairs an outstanding merge", { reviewed: [merged("ac"), open("ab")] }, []],
  ["failed", { result: FAILED }, ["failed"]],
  ["has no record", { plan: undefined }, ["not-planned"]],
  ["has no report", { result: undefined }, ["not-planned"]],
  ["is denied", { plan: { outcome: "changes", denied: true } }, ["denied"]],
  ["has no fingerprint", { result: { report: {} } }, ["no-key"]],
  ["has changes in before-merge mode", { mode: "before-merge" }, ["unapplied"]],
  ["has changes in train mode", { mode: "train" }, ["unapplied"]],
  ["is empty in before-merge mode", { mode: "before-merge", plan: { outcome: "empty" }, result: resultOf("") }, []],
  ["has only what every plan has", { mode: "before-merge", result: resultOf("a", "nothing") }, []],
])("a merge group's plan that %s", (_, facts, expected) => {
  const sound = { mode: "after-merge", plan: { outcome: "changes" }, result: resultOf("ab"), code: "applied" };
  expect(named(groupMismatches({ ...sound, reviewed: [open("a"), open("b")], touched: [], ...facts }))).toEqual(
    expected,
  );
});

test.each([
  ["ready", "is the union", resultOf("ab"), []],
  ["ready", "has more", resultOf("abc"), ["added"]],
  ["ready", "has no fingerprint", { report: {} }, ["not-ready"]],
  ["unchanged", "is empty", resultOf(""), ["missing", "missing"]],
  ["promotion", "is the union", resultOf("ab"), []],
  ["upstream", "has less", resultOf("a"), ["missing"]],
  ["upstream", "failed", FAILED, []],
  ["errored", "failed", FAILED, ["failed"]],
  ["denied", "is the union", resultOf("ab"), ["not-ready"]],
  ["stale", "is the union", resultOf("ab"), ["not-ready"]],
  ["abandoned", "is absent", {}, []],
])("a train's stack that is %s, with a plan that %s", (kind, _, result, expected) => {
  expect(named(trainMismatches({ kind }, result, [open("a"), open("b")]))).toEqual(expected);
});

test.each([
  ["only runs steps again, which no member showed", {}, [], ["steps-unshown"]],
  ["only runs steps again, as a member showed", {}, [open("")], []],
  ["is empty", { hasChanges: false }, [], []],
  ["has changes that its fingerprint leaves out", { changes: [{}] }, [], []],
])("a train's plan that %s", (_, summary, reviewed, expected) => {
  const report = { fingerprint: fingerprintOf(), summary: { hasChanges: true, changes: [], ...summary } };
  expect(named(trainMismatches({ kind: "ready" }, { report }, reviewed))).toEqual(expected);
});

test.each([
  [{ kind: "steps-unshown" }, "left steps undone"],
  [{ kind: "not-planned" }, "not planned"],
  [{ kind: "failed", cause: "It broke." }, "It broke. The log"],
  [{ kind: "denied" }, "policy denies"],
  [{ kind: "unapplied" }, "have not been applied"],
  [{ kind: "no-key" }, "encryption key"],
  [{ kind: "not-ready", status: { kind: "errored" } }, "failed"],
  [{ kind: "differs", difference: { kind: "added", address: "a.b", action: "delete" } }, "`a.b` will be destroyed"],
])("%j is put in words that name the stack", (mismatch, words) => {
  expect(describeMismatch("app", mismatch)).toContain(words);
  expect(describeMismatch("app", mismatch)).toContain("`app`");
});

const member = (name, key, outcome = "changes") => ({ stacks: [{ name, key, plan: { outcome } }] });

test.each([
  ["has both members' stacks", [member("app", "a"), member("app", "a")], []],
  ["has a stack under another name", [member("app", "a"), member("old", "a")], ["old"]],
  ["has that name for another state", [member("app", "a"), member("app", "b")], ["app"]],
  ["lacks a stack without changes", [member("app", "a"), member("old", "b", "empty")], []],
  ["has one member", [member("old", "b")], []],
])("a train that %s", (_, members, leftOut) => {
  expect(stacksLeftOut(members, [{ name: "app", key: "a" }])).toEqual(leftOut);
});

test.each([
  ["present", ["app"]],
  ["deleted", []],
])("a train that deletes a stack which a member showed as %s", (presence, leftOut) => {
  const members = [{ stacks: [{ ...member("app", "a").stacks[0], presence }] }, { stacks: [] }];
  expect(stacksLeftOut(members, [{ name: "app", key: "a", presence: "deleted" }])).toEqual(leftOut);
});
