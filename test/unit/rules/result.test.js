import { failureOf, planResultOf } from "../../../src/core/domain/rules/result.js";
import { pullWith } from "./facts.js";

test.each([
  [[], false, undefined],
  [["applied"], false, undefined],
  [["applied", "failed"], false, "apply-failed"],
  [["interrupted"], false, "apply-failed"],
  [["failed"], true, "interrupted"],
  [[], true, "interrupted"],
])("the applies %j, cancelled: %s, end as %s", (outcomes, cancelled, expected) => {
  const results = outcomes.map((outcome) => ({ outcome }));
  expect(failureOf(results, cancelled)).toBe(expected);
});

test.each([
  ["unchanged", "empty", {}, "no-changes"],
  ["ready", "changes", {}, "planned"],
  ["on-merge", "changes", {}, "planned"],
  ["speculative", "changes", { wait: {} }, "waiting"],
  ["errored", "errored", { wait: {} }, "plan-failed"],
  ["denied", "changes", {}, "plan-failed"],
  ["upstream", "errored", {}, "planned"],
])("a stack that is %s, with the outcome %s and %j, gives %s", (kind, outcome, more, expected) => {
  const stacks = [{ record: { name: "app", plan: { outcome } }, status: { kind } }];
  expect(planResultOf(pullWith({ stacks, ...more }))).toBe(expected);
});
