import { partOf } from "../../../src/core/domain/rules/actions.js";

const STEPS = [
  "root",
  "discover",
  "lock-acquire",
  "plan",
  "plan-only",
  "report",
  "apply-saved-plan",
  "lock-release",
  "drift-check",
];

const APPLY = "apply-saved-plan";

// A step that a row leaves out has no part.
test.each([
  ["plan", true, false, { root: "run", plan: "run", "lock-acquire": "lock", "lock-release": "release" }],
  ["plan", true, true, { root: "run", plan: "run", "lock-acquire": "matrix", "lock-release": "release" }],
  ["plan", false, false, { root: "run", plan: "run" }],
  ["plan", false, true, { root: "run", plan: "run", "lock-acquire": "matrix" }],
  [APPLY, true, false, { root: "run", [APPLY]: "run", "lock-release": "release" }],
  [APPLY, false, false, { root: "run", [APPLY]: "run" }],
  [APPLY, false, true, { root: "run", [APPLY]: "run", "lock-acquire": "matrix" }],
  ["lock-acquire", true, true, { root: "run", "lock-acquire": "run" }],
  ["lock-release", true, true, { root: "run", "lock-release": "run" }],
  ["drift-check", false, false, { "drift-check": "run" }],
])("the parts in an operation of %s (on a pull request: %s, split: %s)", (owner, onPull, split, expected) => {
  const parts = STEPS.map((step) => [step, partOf(step, owner, { onPull, split })]);
  expect(Object.fromEntries(parts.filter(([, part]) => part !== "none"))).toEqual(expected);
});
