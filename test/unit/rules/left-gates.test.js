import { expect, test } from "@jest/globals";
import { gatesLeftBy } from "../../../src/core/domain/rules/left-gates.js";
import { ledgerOf, pull } from "../ledger/guards/parts.js";

const fork = pull({ fork: true });

test.each([
  ["is new", {}, {}, []],
  ["is as it was", { "#2": fork }, {}, []],
  ["has another base", { "#2": pull() }, { baseRef: "qa" }, ["head main"]],
  ["has another base, and had a twin", { "#1": pull(), "#2": pull() }, { baseRef: "qa" }, []],
  ["has another head", { "#2": pull() }, { head: "next" }, []],
  ["is a fork's, with another head", { "#2": fork }, { head: "next" }, ["head main"]],
  ["is a fork's, whose earlier head another has taken over", { "#2": fork, "#3": pull() }, { head: "next" }, []],
])("the gates that are shut where a pull request %s", (_, changes, now, expected) => {
  const left = gatesLeftBy(ledgerOf({ changes }), { holder: "#2", head: "head", baseRef: "main", ...now });
  expect(left.map(({ head, baseRef }) => `${head} ${baseRef}`)).toEqual(expected);
});
