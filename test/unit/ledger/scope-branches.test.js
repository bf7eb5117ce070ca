import { expect, test } from "@jest/globals";
import { leavesBranch, passesFilter } from "../../../src/core/domain/ledger/scope-branches.js";

test.each([
  [["main"], "main", true],
  [["main"], "maint", false],
  [["release/*"], "release/1", true],
  [["release/*"], "release/1/fix", false],
  [["release**"], "release/1/fix", true],
  [["v[12].[0-9]+"], "v2.10", true],
  [["v[12].[0-9]+"], "v2x10", false],
  [["v[z-a]"], "vb", false],
  [["prods?"], "prod", true],
  [["c\\+\\+"], "c++", true],
  [["**", "!dev*"], "develop", false],
  [["**", "!dev*", "develop"], "develop", true],
])("the filter %j on %s: %s", (patterns, branch, passes) => {
  expect(passesFilter(patterns, branch)).toBe(passes);
});

const prod = { deployed: true, branches: [["main"]] };

test.each([
  ["another takes it", { deployed: true, branches: [["main"], ["qa"]] }, true],
  ["another takes all", { deployed: true }, true],
  ["no other takes it", { deployed: true, branches: [["dev"]] }, false],
  ["the other is only proposed", { deployed: false }, false],
  ["the other is removed", { deployed: true, removed: true }, false],
])("a scope that filters a branch out, where %s", (_, other, leaves) => {
  const ledger = { scopes: [prod, other] };
  expect(["qa", "main"].map((branch) => leavesBranch(ledger, prod, branch))).toEqual([leaves, false]);
  expect(leavesBranch(ledger, undefined, "qa")).toBe(false);
});
