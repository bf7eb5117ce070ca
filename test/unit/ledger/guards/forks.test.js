import { recordNewBase } from "../../../../src/core/domain/ledger/observing.js";
import { event, ledgerOf, PROBLEM, pull, stack } from "./parts.js";

test.each([
  ["a fork that affects no stack", true, { affected: [] }, [], undefined],
  ["a fork that affects a stack", true, { affected: [stack()] }, [], { kind: "fork", affects: ["app"] }],
  ["a fork with a conflict", true, { problem: PROBLEM }, [], PROBLEM],
  ["a branch that affects a stack", undefined, { affected: [stack()] }, ["app"], undefined],
])("the stacks and the problem of %s", (_, fork, found, stacks, problem) => {
  const ledger = ledgerOf({ changes: { "#1": pull({ fork, stacks: [] }) } });
  recordNewBase(ledger, event({ pulls: [{ holder: "#1", head: "head", base: "new", baseRef: "main", ...found }] }));
  expect(ledger.changes["#1"].stacks.map(({ name }) => name)).toEqual(stacks);
  expect(ledger.changes["#1"].problem).toEqual(problem);
});
