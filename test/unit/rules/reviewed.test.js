import { markOf } from "../../../src/core/domain/ledger/view.js";
import { isPublishedPlan, differencesFrom, matchReviewed } from "../../../src/core/domain/rules/reviewed.js";
import { fingerprintOf } from "./facts.js";

// Each letter is an object that a plan creates.
const plansOf = (texts) => texts.map((text) => ({ text, fingerprint: fingerprintOf(...text) }));
const NEWEST = { newestAlone: true };
const touched = (address) => ({ touched: [markOf(address)] });

test.each([
  ["two merges account for a plan together, so both need their approvals", "ab", ["a", "b"], NEWEST, ["a", "b"]],
  ["the newest accounts for it alone if it showed the others' changes too", "ab", ["a", "ab"], NEWEST, ["ab"]],
  ["a reviewed change may be missing if a failed apply touched it", "a", ["ab"], touched("b"), ["ab"]],
  ["an empty plan needs no reviewed one", "", [], undefined, []],
])("%s", (_, next, reviewed, options, expected) => {
  const facts = [fingerprintOf(...next), plansOf(reviewed), options];
  expect(matchReviewed(...facts)).toEqual({ kind: "same", plans: plansOf(expected) });
  expect(differencesFrom(...facts)).toEqual([]);
});

test.each([
  ["a change that nobody reviewed, even where a failed apply touched it", "ab", ["a"], touched("b"), "added", "b"],
  ["a reviewed change that is missing", "a", ["ab"], undefined, "missing", "b"],
  ["a missing change, where a failed apply touched another", "a", ["ab"], touched("a"), "missing", "b"],
  ["a change in two plans, unless the newest may stand alone", "ab", ["a", "ab"], undefined, "claimed-twice", "a"],
  ["a change in two plans, where only the oldest has all", "ab", ["ab", "a"], NEWEST, "claimed-twice", "a"],
])("%s differs", (_, next, reviewed, options, kind, address) => {
  const facts = [fingerprintOf(...next), plansOf(reviewed), options];
  expect(matchReviewed(...facts)).toMatchObject({ kind: "differs", differences: [{ kind, address }] });
  expect(differencesFrom(...facts)).toMatchObject([{ kind, address }]);
});

test.each([
  ["the same plan", {}, true],
  ["a plan that an earlier version gave this digest", { fingerprint: { digest: "new", exact: "print" } }, true],
  ["other values", { fingerprint: { digest: "other" } }, false],
  ["other changes", { summary: "other" }, false],
  ["a sandbox's new values", { fingerprint: { digest: "other" }, remadeForSandbox: true }, true],
  ["a sandbox's other changes", { summary: "other", remadeForSandbox: true }, false],
])("%s may be applied as the published plan: %j, %s", (_, more, expected) => {
  const opened = { summary: "changes", fingerprint: { digest: "print" }, remadeForSandbox: false, ...more };
  expect(isPublishedPlan(opened, { summary: "changes", fingerprint: "print" })).toBe(expected);
});
