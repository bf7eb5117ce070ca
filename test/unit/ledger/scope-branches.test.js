import { expect, test } from "@jest/globals";
import {
  hasInputsOfOtherBranch,
  leavesBranch,
  passesFilter,
  takesNoBranch,
} from "../../../src/core/domain/ledger/scope-branches.js";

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

test.each([
  [undefined, false],
  [[["master"]], true],
  [[["master", "!main*"]], true],
  [[["master"], ["main"]], false],
  [[["release/*"]], false],
])("the filters %j take no deployed branch: %s", (branches, expected) => {
  expect(takesNoBranch({ branches }, (branch) => branch === "main")).toBe(expected);
});

test.each([
  [undefined, "net", true],
  [true, "net", false],
  [true, "app", true],
])("a scope of `app` whose `takesNoBranch` is %s, beside one of `%s`", (takesNone, workingDirectory, leaves) => {
  const own = { ...prod, workingDirectory: "app", takesNoBranch: takesNone };
  expect(leavesBranch({ scopes: [own, { deployed: true, workingDirectory }] }, own, "qa")).toBe(leaves);
});

test.each([
  ["a workspace", { workspace: "prod" }, true],
  ["a var file", { varFiles: ["prod.tfvars"] }, true],
  ["a backend setting", { backendMarks: [""] }, true],
  ["only a directory", { workingDirectory: "app" }, false],
  ["a workspace, and takes the branch", { workspace: "prod", branches: [["qa"]] }, false],
  ["a workspace that this run lacks", { workspace: "prod", id: "other" }, false],
  ["another tag", { workspace: "prod", tag: "other" }, false],
])("whether its inputs are for another branch, where a scope has %s", (_, more, expected) => {
  const scope = { ...prod, tag: "own", id: "own", varFiles: [], backendMarks: [], ...more };
  expect(hasInputsOfOtherBranch({ scopes: [scope], seat: { tag: "own", id: "own" } }, "qa")).toBe(expected);
});
