import { expect, test } from "@jest/globals";
import { hasGroupPassed, recordGroupVerdict, withdrawGroups } from "../../../../src/core/domain/ledger/groups.js";
import { CLAIM, event, holding, ledgerOf, planned, PROBLEM, STAMP, tasksIn } from "./parts.js";

const PASSED = { head: "group", tag: "", passed: true, pulls: [1] };

test.each([
  ["nothing has been applied since", true, 1, true],
  ["its stack has been applied since", true, 0, false],
  ["it has failed", false, 1, false],
])("a group's verdict, where %s", (_, passed, app, expected) => {
  const ledger = ledgerOf({ states: { app: { applies: 1 } } });
  recordGroupVerdict(ledger, event({ passed, applies: { app } }));
  expect(["head", "other"].map((commit) => hasGroupPassed(ledger, commit))).toEqual([expected, false]);
});

test("another scope's pass is not this one's", () => {
  expect(hasGroupPassed(ledgerOf({ groups: [{ ...PASSED, tag: "0000000b" }] }), "group")).toBe(false);
});

const [CLAIMED, ON_MERGE] = [{ lock: { claim: CLAIM } }, { pull: { mode: "after-merge" } }];

test.each([
  ["begins an apply", {}, CLAIMED, PASSED, true],
  ["goes on with one", CLAIMED, CLAIMED, PASSED, false],
  ["ends one", CLAIMED, {}, PASSED, false],
  ["applies, and is closed", {}, { ...CLAIMED, pull: { state: "closed" } }, PASSED, false],
  ["applies, and is no member", {}, CLAIMED, { ...PASSED, pulls: [2] }, false],
  ["applies in another scope", {}, CLAIMED, { ...PASSED, tag: "0000000b" }, false],
  ["applies after the group has failed", {}, CLAIMED, { ...PASSED, passed: false }, false],
  ["is no longer applied by its merge", ON_MERGE, {}, PASSED, true],
  ["still is", ON_MERGE, ON_MERGE, PASSED, false],
  ["is blocked", {}, { pull: { problem: PROBLEM } }, PASSED, true],
  ["was blocked before the verdict", { pull: { problem: PROBLEM } }, { pull: { problem: PROBLEM } }, PASSED, false],
  ["has a stack that another applies to", {}, { lock: { holder: "#2", claim: CLAIM } }, PASSED, true],
  [
    "waits for the apply of a merge ahead",
    ON_MERGE,
    { ...ON_MERGE, lock: { holder: "branch:main", claim: CLAIM } },
    PASSED,
    false,
  ],
  ["is now applied by its merge", {}, ON_MERGE, PASSED, false],
  ["changes mode, and has no stacks", ON_MERGE, { pull: { stacks: [] } }, PASSED, false],
])("a group whose pull request %s", (_, before, after, verdict, isWithdrawn) => {
  const ledger = holding({ ...after, groups: [verdict] });
  withdrawGroups(holding(before), ledger, STAMP);
  expect(tasksIn(ledger)).toEqual(isWithdrawn ? ["#1 fail-group"] : []);
  expect(ledger.groups[0].passed).toBe(verdict.passed && !isWithdrawn);
});

test.each([
  ["must now be applied first", {}, false],
  ["is still applied by its merge", ON_MERGE, true],
  ["has no changes", { record: planned({ outcome: "empty" }) }, true],
  ["has been merged", { pull: { state: "merged" } }, true],
])("a verdict that counts on the merge, where the pull request %s", (_, now, expected) => {
  const ledger = holding(now);
  recordGroupVerdict(ledger, event({ passed: true, onMerge: true, pulls: [1] }));
  expect(hasGroupPassed(ledger, "head")).toBe(expected);
});
