import { hasFailedAsItIs } from "../../../src/core/domain/ledger/interruptions.js";

test.each([
  ["a merge that failed", "branch", { used: "failed", inputs: "same" }, 1, true],
  ["a pull request that failed", "pull-request", { used: "failed", inputs: "same" }, 1, false],
  ["a merge that was applied", "branch", { used: "applied", inputs: "same" }, 1, false],
  ["a merge whose code was mended", "branch", { used: "failed", inputs: "earlier" }, 1, false],
  ["a merge whose job is run again", "branch", { used: "failed", inputs: "same" }, 2, false],
])("whether %s waits for a person", (_, kind, plan, attempt, expected) => {
  expect(hasFailedAsItIs({ kind }, { plan, inputs: "same" }, { attempt })).toBe(expected);
});
