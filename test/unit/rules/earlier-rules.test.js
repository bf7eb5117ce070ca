import { arrivalsOf } from "../../../src/core/domain/rules/arrivals.js";
import { problemWithRules } from "../../../src/core/domain/rules/broken-rules.js";
import { resultOfDrift } from "../../../src/core/domain/rules/drift-news.js";
import { asEarlier, together } from "../../../src/core/domain/rules/requirements.js";

const steps = [..."abcde"].map((commit, at, all) => ({ commit, parent: all[at - 1], paths: [] }));
const move = (before, after, by) => ({ before, after, by });

test.each([
  ["is in the middle of a push", "c", [move("a", "d", "mira"), move("d", "e", "ines")], [["a", "mira"]], false],
  ["ends a push", "e", [move("a", "d", "mira"), move("d", "e", "ines")], [["d", "ines"]], false],
  ["came with a force-push", "b", [move("lost", "e", "mira")], [["lost", "mira"]], false],
  ["is older than GitHub's list", "b", [move("c", "e", "mira")], [["a", undefined]], false],
  ["is newer than GitHub's list", "e", [move("a", "d", "mira")], [["d", undefined]], true],
  ["is the first of all", "a", [], [[undefined, undefined]], false],
])("the arrival of a commit that %s", (_, commit, moves, expected, isLagging) => {
  const { arrivals, lagging } = arrivalsOf(steps, new Set([commit]), moves);
  expect([arrivals.map(({ before, by }) => [before, by]), lagging]).toEqual([expected, isLagging]);
});

const asking = (count, impossible = []) => ({ quorums: [{ count, from: [] }], checks: [], impossible });

test.each([
  ["ask for the same", asking(1), [1], []],
  ["ask for more", asking(2), [1, 2], []],
  ["cannot be met", asking(1, [{ kind: "no-codeowners" }]), [1], ["unmatched"]],
  ["are lost", undefined, [1], ["lost"]],
])("the requirements where the earlier ones %s", (_, earlier, counts, reasons) => {
  const { quorums, impossible } = together([asking(1), asEarlier("app", "abc", earlier)]);
  expect([quorums.map(({ count }) => count), impossible.map(({ why }) => why)]).toEqual([counts, reasons]);
});

const BROKEN = { unreadable: { cause: "typo" } };
const REPAIR = { rules: BROKEN, own: {}, isOnDefaultTip: true, edited: [] };

test.each([
  ["repairs the default branch", {}, undefined],
  ["leaves it broken", { own: BROKEN }, "typo"],
  ["repairs it, and edits a stack", { edited: ["app/main.tf"] }, "typo"],
  ["is for another branch", { isOnDefaultTip: false }, "typo"],
  ["breaks a sound configuration", { rules: {}, own: BROKEN }, "typo"],
])("the problem of a change that %s", (_, facts, cause) => {
  expect(problemWithRules({ ...REPAIR, ...facts })?.cause).toBe(cause);
});

test.each([
  [["clean", "clean"], "no-drift"],
  [["skipped"], "check-incomplete"],
  [["clean", "skipped"], "check-incomplete"],
  [["clean", "overtaken"], "check-incomplete"],
  [["unapplied", "skipped"], "drifted"],
  [["drifted", "failed"], "check-failed"],
])("a drift check that finds %j is %s", (statuses, result) => {
  expect(resultOfDrift(statuses.map((status) => ({ status })))).toBe(result);
});
