import { bringsNewCode, environmentsBehind } from "../../../src/core/domain/rules/drift-apply.js";
import { ledgerWith } from "./facts.js";

const ledger = ledgerWith({
  stats: { applied: { matched: { inputs: "v2" } }, changed: { matched: { inputs: "v1" } } },
});
const stack = (key) => ({ name: `${key} stack`, key, inputs: "v2" });

test.each([
  ["applied", 1, 2, false, false],
  ["changed", 1, 1, false, true],
  ["changed", 1, 1, true, false],
  ["unrecorded", 1, 1, false, false],
  ["unrecorded", 1, 2, false, true],
  ["unrecorded", 0, 1, false, true],
])(
  "%s code, %i drifted and %i changed objects, refresh-only %s: new code is %s",
  (key, drifted, changed, refreshOnly, isNew) => {
    const result = {
      drift: drifted > 0 ? { objects: Array(drifted).fill({}) } : undefined,
      report: { summary: { changes: Array(changed).fill({}) } },
    };
    expect(bringsNewCode(ledger, stack(key), refreshOnly, result)).toBe(isNew);
  },
);

test("an earlier environment is behind unless it is known to have its code", () => {
  const earlier = ["applied", "changed", "unrecorded"].map(stack);
  expect(environmentsBehind(ledger, earlier)).toEqual(["changed stack", "unrecorded stack"]);
});
