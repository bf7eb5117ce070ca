// A command or a review is for things as they stood when it was given.
import { expect, test } from "@jest/globals";
import { freeze, unfreeze } from "../../../../src/core/domain/ledger/freezes.js";
import { interruptedAfter } from "../../../../src/core/domain/ledger/interruptions.js";
import { rolledBackAfter } from "../../../../src/core/domain/ledger/spent-approvals.js";
import { countApprovals, shownAfter } from "../../../../src/core/domain/rules/approvals.js";
import { change, event, ledgerOf, planned, pull, stack } from "./parts.js";

test.each([
  [4000, "frozen"],
  [5000, undefined],
  [undefined, undefined],
])("an `unfreeze` of %s, after freezes of 5000 and 3000", (given, refusal) => {
  const ledger = ledgerOf();
  for (const at of [5000, 3000]) freeze(ledger, event({ given: at, reason: "" }));
  expect(unfreeze(ledger, event({ given }))?.kind).toBe(refusal);
});

test.each([
  ["interrupted", 4000, ["app"]],
  ["interrupted", 4001, []],
  ["interrupted", undefined, []],
  ["failed", 4000, []],
])("an apply of 5000 that was %s, and a command of %s", (used, given, stacks) => {
  const branch = change("branch", { stacks: [stack(planned({ used }))], history: [{ stack: "app", at: 5000 }] });
  expect(interruptedAfter(branch, given)).toEqual(stacks);
});

test.each([
  [5000, 4000, ["app"]],
  [5000, 4001, []],
  [5000, undefined, []],
  [undefined, 4000, []],
])("a plan that needs approvals from %s on, and a command of %s", (since, given, stacks) => {
  expect(rolledBackAfter([stack({ shown: { since } })], given)).toEqual(stacks);
});

const SHOWN = pull({ diff: { by: "mira", since: 5000, heads: ["head"] }, stacks: [stack({ shown: { since: 5000 } })] });

test.each([
  [{ kind: "command", at: 4000 }, SHOWN, ["app"]],
  [{ kind: "command", at: 6000 }, SHOWN, []],
  [{ kind: "command", at: 4000 }, undefined, []],
  [{ kind: "change" }, SHOWN, []],
])("what was shown after %j", (request, known, stacks) => {
  expect(shownAfter(request, known)).toEqual(stacks);
});

test.each([
  ["head", ["tomas"]],
  ["earlier", []],
  [undefined, []],
])("an approval of the commit %s", (commit, approvers) => {
  const latest = [{ login: "tomas", approved: true, at: 6000, commit }];
  expect(countApprovals({ latest }, SHOWN, 5000).approvers).toEqual(approvers);
});
