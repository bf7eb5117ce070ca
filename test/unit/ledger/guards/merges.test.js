import { endLease, hasUnfinishedMerges, inheritDecisions } from "../../../../src/core/domain/ledger/branches.js";
import { conclude } from "../../../../src/core/domain/ledger/concluding.js";
import { endEnvironment } from "../../../../src/core/domain/ledger/split-jobs.js";
import { UNKNOWN_INPUTS } from "../../../../src/core/domain/ledger/state.js";
import { change, event, holding, ledgerOf, OTHER_JOB, planned, PROBLEM, stack, STAMP, tasksIn } from "./parts.js";

const BRANCH = "branch:main";
const applied = (more, name) => stack({ ...planned({ used: "applied" }), ...more }, name);

/** The branch's change has taken the merge of #1, and has applied `app`. */
const merged = ({ branch, stage = "taken", record } = {}) =>
  holding({
    ...{ lock: null, record, pull: { state: "merged", merge: { stage } } },
    changes: { [BRANCH]: change("branch", { stacks: [applied()], ...branch }) },
  });

test.each([
  ["open", "taken", true],
  ["closed", "waiting", true],
  ["closed", "done", false],
])("a branch whose change is %s and whose merge is %s has unfinished merges: %s", (state, stage, expected) => {
  expect(hasUnfinishedMerges(merged({ branch: { state }, stage }), "main")).toBe(expected);
});

test.each([
  ["its own", STAMP.job, undefined],
  ["another job's", OTHER_JOB, { job: OTHER_JOB }],
])("the lease that is left when a job ends %s", (_, job, left) => {
  const ledger = ledgerOf({ branches: { main: { at: "base", lease: { job } } } });
  endLease(ledger, event({ branch: "main" }));
  expect(ledger.branches.main.lease).toEqual(left);
});

test("a stack that no merged pull request has keeps its options", () => {
  const branch = change("branch", { stacks: [stack({ options: { replace: ["a.b"] } }, "db")] });
  inheritDecisions(holding(), branch, ["#1"]);
  expect(branch.stacks[0].options).toEqual({ replace: ["a.b"] });
});

const LOST = { inputs: UNKNOWN_INPUTS };
const TOLD = ["#1 report-outstanding"];

// prettier-ignore
test.each([
  ["is applied", {}, "done", []],
  ["is not applied", { branch: { stacks: [stack()] } }, "taken", []],
  ["was applied before a problem", { branch: { problem: PROBLEM } }, "taken", []],
  ["the branch did not need", { branch: { stacks: [] } }, "done", []],
  ["was deleted before the merge", { record: LOST, branch: { stacks: [applied({}, "db")] } }, "done", TOLD],
  ["was destroyed", { record: LOST, branch: { stacks: [applied({ presence: "deleted", fate: "destroy" })] } }, "done", TOLD],
  ["was deleted, and restored", { record: LOST }, "done", []],
  ["was deleted, and had no changes", { record: { ...LOST, ...planned({ outcome: "empty" }) }, branch: { stacks: [] } }, "done", []],
])("the end of a merge whose stack %s", (_, facts, stage, tasks) => {
  const ledger = merged(facts);
  conclude(ledger, event({ holder: BRANCH }));
  expect([ledger.changes["#1"].merge.stage, tasksIn(ledger)]).toEqual([stage, tasks]);
});

test("a train concludes before its members are merged", () => {
  const train = change("train", { stacks: [applied()], members: [{ holder: "#1", head: "head" }] });
  const ledger = holding({ lock: null, changes: { "train:main": train } });
  conclude(ledger, event({ holder: "train:main" }));
  expect([ledger.changes["train:main"].state, ledger.changes["#1"].merge]).toEqual(["closed", undefined]);
});

test("concluding a change that is gone does nothing", () => {
  const ledger = ledgerOf();
  conclude(ledger, event({ holder: BRANCH }));
  expect(ledger).toEqual(ledgerOf());
});

test.each([
  ["open", [`${BRANCH} wake`]],
  ["closed", []],
])("after one environment's job, a branch's change that is %s asks for %j", (state, tasks) => {
  const ledger = merged({ branch: { state, stacks: [stack({ job: "prod" })] } });
  endEnvironment(ledger, BRANCH, "dev", STAMP);
  expect(tasksIn(ledger)).toEqual(tasks);
});
