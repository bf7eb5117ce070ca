import { rangeUpToNextMerge } from "../../../src/core/domain/rules/branch-range.js";
import { ledgerWith, pullWith } from "./facts.js";

const merge = (commit, stage = "waiting", baseRef = "main") => pullWith({ baseRef, merge: { commit, stage } });

// Each letter is a commit. The branch stands at `0`, and its tip is `c`.
test.each([
  ["pushes alone go to the tip", "abc", {}, "abc", []],
  ["the next merge ends the range", "abc", { "#1": merge("c"), "#2": merge("b") }, "ab", ["#2"]],
  ["the first commit may be a merge", "abc", { "#1": merge("a") }, "a", ["#1"]],
  ["the tip may be a merge", "abc", { "#1": merge("c") }, "abc", ["#1"]],
  ["a merge that is not among the commits is taken along", "abc", { "#1": merge("0") }, "abc", ["#1"]],
  ["a merge that was taken ends nothing", "abc", { "#1": merge("a", "taken") }, "abc", []],
  ["another branch's merge ends nothing", "abc", { "#1": merge("a", "waiting", "release") }, "abc", []],
  ["no new commit leaves the tip", "", { "#1": merge("c") }, "", ["#1"]],
])("%s", (_, commits, changes, taken, merges) => {
  const to = taken.at(-1) ?? "c";
  expect(rangeUpToNextMerge(ledgerWith({ changes }), "main", "0", "c", [...commits])).toEqual({
    ...{ branch: "main", from: "0", to, merges, commits: [...taken], last: to === "c" },
  });
});
