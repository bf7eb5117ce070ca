import { countsOnce } from "../../../src/core/domain/rules/once.js";
import { WAKER } from "../../../src/core/domain/rules/request.js";
import { commandOf } from "./facts.js";

test.each([
  ["apply", "apply --break-glass --reason why", true],
  ["unlock", "unlock --force --reason why", true],
  ["lock", "lock --next --reason why", true],
  ["lock", "abandon app --reason why", true],
  ["freeze", "freeze --reason why", true],
  ["freeze", "unfreeze", true],
  ["unlock-state", "unlock-state app 1 --reason why", true],
  ["rollback", "rollback", true],
  ["apply-rollback", "apply 0123abcd", true],
  ["branch-command", "plan", true],
  ["drift-command", "apply 0123abcd", true],
  ["sandbox", "sandbox", true],
  ["drift-command", "plan", false],
  ["apply", "apply", false],
  ["plan", "plan", false],
  ["unlock", "unlock", false],
  ["rebuild", "rebuild --reason why", false],
])("whether the operation %s counts once for `%s`", (kind, text, expected) => {
  expect(countsOnce({ kind, command: commandOf(text), request: { actor: "mira" } })).toBe(expected);
});

test("a wake-up may be run again", () => {
  expect(countsOnce({ kind: "sandbox", command: commandOf("sandbox"), request: { actor: WAKER } })).toBe(false);
  expect(countsOnce({ kind: "serve-branches" })).toBe(false);
});
