import { parseLedger } from "../../../../src/core/domain/ledger/format.js";
import { stored } from "../../compatibility/formats.js";
import { ledgerOf } from "./parts.js";

test.each([
  ["no format", {}],
  ["format 1 and nothing else", { format: 1 }],
  ["a word for a number", { format: 2, ...ledgerOf({ sequence: "seven" }) }],
])("a ledger with %s is damaged", (_, ledger) => {
  expect(() => parseLedger(JSON.stringify(ledger))).toThrow("is damaged");
});

/** The sample's pull request, once migrated after an edit. */
function migrated(edit) {
  const ledger = JSON.parse(stored("1/ledger-pull.json"));
  edit(ledger.pulls["#1"]);
  return parseLedger(JSON.stringify(ledger)).changes["#1"];
}

test("each flag of format 1 becomes its own option, and no other", () => {
  const { stacks } = migrated((pull) => (pull.stacks[0].flags = ["-target=a.b", "-replace=c.d"]));
  expect(stacks[0].options).toEqual({ target: ["a.b"], replace: ["c.d"] });
});

test("an empty remedy of format 1 is no advice", () => {
  const { problem } = migrated((pull) => (pull.problem = { cause: "A typo.", remedy: "" }));
  expect(problem).toEqual({ kind: "problem", problem: { cause: "A typo." } });
});
