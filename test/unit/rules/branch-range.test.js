import { rangesBeforeTip, rangeUpToTip } from "../../../src/core/domain/rules/branch-range.js";
import { ledgerWith, pullWith } from "./facts.js";

const stack = (key, plan) => ({
  ...{ name: key, key, presence: "present", dependsOn: [], upstream: [] },
  plan: plan && { outcome: "changes", base: "0", freshAtHead: "head", ...plan },
});
const merge = (commit, stacks = [stack("app", {})], { stage = "waiting", baseRef = "main" } = {}) =>
  pullWith({ baseRef, head: "head", stacks, merge: { commit, stage } });

// Each letter is a commit. The branch stands at `0`.
const backlog = (commits) => ({ branch: "main", from: "0", tip: commits.at(-1) ?? "0", commits: [...commits] });
const outstanding = { "branch:main": { kind: "branch", state: "open", stacks: [stack("web")] } };

test.each([
  ["pushes alone", "abc", {}, []],
  [
    "merges that were reviewed side by side",
    "abc",
    { "#1": merge("a"), "#2": merge("b"), "#3": merge("c") },
    ["a", "b"],
  ],
  ["a push before two merges", "abc", { "#1": merge("c"), "#2": merge("b") }, ["b"]],
  ["a push after a merge", "ab", { "#1": merge("a") }, []],
  [
    "a merge that was planned on top of another",
    "ab",
    { "#1": merge("a"), "#2": merge("b", [stack("app", { base: "a" })]) },
    [],
  ],
  ["such a merge of another stack", "ab", { "#1": merge("a"), "#2": merge("b", [stack("web", { base: "a" })]) }, ["a"]],
  [
    "a later merge with an empty plan",
    "ab",
    { "#1": merge("a"), "#2": merge("b", [stack("app", { outcome: "empty" })]) },
    [],
  ],
  [
    "a later merge with a plan of an older head",
    "ab",
    { "#1": merge("a"), "#2": merge("b", [stack("app", { freshAtHead: "old" })]) },
    [],
  ],
  ["a later merge without a plan", "ab", { "#1": merge("a"), "#2": merge("b", [stack("app")]) }, []],
  [
    "a later merge of an outstanding stack",
    "ab",
    { ...outstanding, "#1": merge("a"), "#2": merge("b", [stack("web", {})]) },
    [],
  ],
  ["a merge that was taken", "ab", { "#1": merge("a", [], { stage: "taken" }), "#2": merge("b") }, []],
  ["another branch's merge", "ab", { "#1": merge("a", [], { baseRef: "release" }), "#2": merge("b") }, []],
])("where a range may end before the tip, with %s", (_, commits, changes, ends) => {
  expect(rangesBeforeTip(ledgerWith({ changes }), backlog(commits), 0).map(({ to }) => to)).toEqual(ends);
});

test("a range has the merges up to its end, and any that is not among the commits", () => {
  const ledger = ledgerWith({ changes: { "#1": merge("0"), "#2": merge("a"), "#3": merge("b") } });
  expect(rangesBeforeTip(ledger, backlog("ab"), 0)).toMatchObject([{ commits: ["a"], merges: ["#1", "#2"] }]);
  expect(rangeUpToTip(ledger, backlog("ab"))).toEqual({ ...backlog("ab"), to: "b", merges: ["#1", "#2", "#3"] });
  expect(rangeUpToTip(ledger, backlog(""))).toMatchObject({ to: "0", commits: [] });
});
