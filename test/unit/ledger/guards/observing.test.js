import { authorsOf, hasIssue, ofKind, pullModeOf, pullsIn } from "../../../../src/core/domain/ledger/change.js";
import { close, reportLeftovers } from "../../../../src/core/domain/ledger/closing.js";
import { decide } from "../../../../src/core/domain/ledger/decide.js";
import { numberOf } from "../../../../src/core/domain/ledger/holder.js";
import { lockChecked, observe, recordNewBase, updateRecords } from "../../../../src/core/domain/ledger/observing.js";
import { cancelWake, tasksDue } from "../../../../src/core/domain/ledger/outbox.js";
import {
  change,
  CLAIM,
  DIRTY,
  event,
  holding,
  ledgerOf,
  NOW,
  OTHER_JOB,
  plan,
  PROBLEM,
  pull,
  stack,
  STAMP,
  tasksIn,
} from "./parts.js";

const SEEN = { version: 1, base: "base", baseRef: "main", scope: {}, affected: [], locking: "keep" };
const ofPull = (automatic) => ({ details: { kind: "pull-request", diff: { digest: "diff" }, automatic } });
const ofBranch = (kind) => ({ holder: `${kind}:main`, details: { kind, merges: [], members: [] } });
const leased = (job) => ({ branches: { main: { at: "base", lease: { job } } } });
const ELSEWHERE = { pull: { scope: { workspace: "prod" } } };

test.each([
  ["a merged pull request", { pull: { state: "merged" } }, ofPull(true), "superseded"],
  ["a branch, under the lease", leased(STAMP.job), ofBranch("branch"), undefined],
  ["a branch, without the lease", leased(OTHER_JOB), ofBranch("branch"), "superseded"],
  ["a train, without the lease", leased(OTHER_JOB), ofBranch("train"), "superseded"],
  ["a head with other inputs, by a command", ELSEWHERE, ofPull(false), "other-scope"],
  ["a head with other inputs, by its own run", ELSEWHERE, ofPull(true), undefined],
])("the refusal of an observation of %s", (_, facts, more, refusal) => {
  expect(observe(holding(facts), event({ ...SEEN, ...more }))?.kind).toBe(refusal);
});

const SEATED = { id: "old", tag: "", elsewhere: { changes: {} } };

test.each([
  ["other inputs and another state", {}, "other-state"],
  ["other inputs and the same state", { key: "app" }, undefined],
  ["other inputs and another stack", { name: "net" }, undefined],
  ["the same inputs", { inputs: "old" }, undefined],
  ["no run of its own", { inputs: null }, undefined],
  ["another head", { head: "next" }, undefined],
  ["inputs that the default branch has since edited", { isEdit: false }, undefined],
  ["another state, before the base moved", { key: "app", redirected: "app" }, "other-state"],
])("a command on a pull request that was planned with %s", (_, given, refusal) => {
  const { inputs = "new", isEdit = true, redirected, name = "app", key = "elsewhere", ...more } = given;
  const ledger = {
    ...holding({ pull: { startedWith: inputs ? { run: 1, inputs, isEdit, redirected } : undefined } }),
    seat: SEATED,
  };
  const affected = [{ ...ledger.changes["#1"].stacks[0], name, key }];
  expect(observe(ledger, event({ ...SEEN, ...ofPull(false), affected, ...more }))?.kind).toBe(refusal);
});

test("checks that another run has superseded take no locks", () => {
  expect(lockChecked(holding({ lock: null }), event({ ticket: "earlier" }))).toEqual({ kind: "superseded" });
});

function afterNewBase(facts) {
  const ledger = holding(facts);
  const { stacks: affected } = ledger.changes["#1"];
  recordNewBase(ledger, event({ pulls: [{ holder: "#1", head: "head", base: "tip", baseRef: "main", affected }] }));
  return ledger;
}

test.each([
  [{}, "tip"],
  [{ state: "closed" }, "base"],
  [{ head: "pushed" }, "base"],
  [{ baseRef: "release" }, "base"],
])("a push to the base leaves a pull request that now has %j on %j", (fields, base) => {
  expect(afterNewBase({ pull: fields }).changes["#1"].base).toBe(base);
});

test.each([
  ["lacks a plan", {}, ["#1 wake"]],
  ["has a plan", { plan: plan() }, []],
  ["is being planned", { planning: {} }, []],
  ["is planned on a command", { autoplan: false }, []],
])("the end of a conflict, for a stack that %s", (_, record, expected) => {
  expect(tasksIn(afterNewBase({ pull: { problem: PROBLEM }, record: { plan: undefined, ...record } }))).toEqual(
    expected,
  );
});

test.each([
  [{}, true],
  [{ key: "other" }, false],
  [{ presence: "deleted" }, false],
])("a stack that now has %j keeps its plan: %s", (now, expected) => {
  const { plan: _, ...affected } = stack(now);
  expect("plan" in updateRecords(ledgerOf(), "#1", [stack()], [affected])[0]).toBe(expected);
});

const LATER = { pull: { version: 2 } };
const UNKNOWN = { changes: { "#1": undefined }, lock: null };

test.each([
  ["a close from before a reopening", LATER, {}, "open"],
  ["a merge, however late", LATER, { merged: true }, "merged"],
  ["a second close, after the first was forgotten", { gone: [{ holder: "#1", version: 1 }] }, {}, "closed"],
  ["the close of an unknown pull request", UNKNOWN, { affected: [stack()] }, undefined],
  ["the merge of an unknown one without stacks", UNKNOWN, { merged: true }, undefined],
  ["the merge of an unknown one with stacks", UNKNOWN, { merged: true, affected: [stack()] }, "merged"],
])("the state that is recorded after %s", (_, facts, more, state) => {
  const ledger = holding(facts);
  close(ledger, event({ ...SEEN, closedAt: NOW, ...more }));
  expect(ledger.changes["#1"]?.state).toBe(state);
});

test.each([
  ["is closed", { state: "closed" }, {}, ["#1 report-dirty"]],
  ["is closed under an apply", { state: "closed" }, { claim: CLAIM }, []],
  ["is reopened", { leftovers: { dirty: true, outstanding: [] } }, {}, ["#1 resolve-dirty"]],
])("what is told of the dirty stack of a pull request that %s", (_, fields, held, expected) => {
  const ledger = holding({ pull: fields, lock: { dirty: DIRTY, ...held } });
  reportLeftovers(ledger, "#1", ledger.changes["#1"], STAMP);
  expect(tasksIn(ledger)).toEqual(expected);
});

test("an event that permits something reaches the log, although it changes nothing", () => {
  expect(decide(ledgerOf(), event({ kind: "state-unlocked", key: "app" })).kind).toBe("accepted");
});

test("cancelling a wake-up leaves the holder's other tasks", () => {
  const ledger = ledgerOf({ outbox: ["wake", "report-dirty"].map((kind) => ({ holder: "#1", task: { kind } })) });
  cancelWake(ledger, "#1");
  expect(tasksIn(ledger)).toEqual(["#1 report-dirty"]);
});

test("a run takes its own tasks, and those of others once they are old", () => {
  const outbox = [
    { run: 1, at: NOW },
    { run: 2, at: NOW },
    { run: 3, at: NOW - 3 * 60_000 },
  ];
  expect(tasksDue({ outbox }, 1, NOW).map(({ run }) => run)).toEqual([1, 3]);
});

test("the kinds of change are told apart", () => {
  const kinds = ["pull-request", "branch", "train", "rollback", "sandbox", "drift"];
  const changes = Object.fromEntries(kinds.map((kind) => [kind, change(kind)]));
  expect(kinds.filter((kind) => hasIssue({ kind }))).toEqual(["branch", "train", "sandbox"]);
  expect(kinds.filter((kind) => ofKind({ kind }, "train"))).toEqual(["train"]);
  expect(pullsIn({ changes }).map(([holder]) => holder)).toEqual(["pull-request"]);
  expect(() => numberOf("branch:main")).toThrow("branch:main is no pull request");
});

test("a pull request's authors include whoever last changed its diff", () => {
  expect(authorsOf(pull({ diff: { by: "ines" } }))).toEqual(["mira", "ines"]);
});

test("only a pull request that does not apply by itself has a mode", () => {
  expect(["before-merge", "after-merge", "train"].map(pullModeOf)).toEqual([undefined, "after-merge", "train"]);
});
