import { expect, test } from "@jest/globals";
import { INPUTS } from "../../../src/actions/inputs.js";
import { driftIn } from "../../../src/core/domain/plan/drift.js";
import { parsePlan } from "../../../src/core/domain/plan/json/parse.js";
import { buildReport } from "../../../src/core/domain/plan/report.js";
import { COMMENT_BYTES } from "../../../src/core/domain/render/comment.js";
import { renderHealth } from "../../../src/core/domain/render/drift-health.js";
import { renderDriftIssue } from "../../../src/core/domain/render/drift-issue.js";
import { bringsNewCode } from "../../../src/core/domain/rules/drift-apply.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { shareOf } from "../../../src/core/domain/stacks/shard.js";

const DAY = 86_400_000;

/** Each object is its address, then its values in the state, live and in the code. */
function resultOf(objects) {
  const update = (address, before, after) => ({ address, change: { actions: ["update"], before, after } });
  const plan = parsePlan(
    JSON.stringify({
      format_version: "1.2",
      resource_drift: objects.map(([address, state, live]) => update(address, state, live)),
      resource_changes: objects.map(([address, , live, declared]) => update(address, live, declared)),
    }),
  );
  const scrubber = new Scrubber();
  const drift = driftIn(plan, { scrubber, refreshOnly: false, addressesOnly: false });
  return { report: buildReport(plan, "", scrubber), drift, warnings: [] };
}

test("a null that a refresh turned into an empty map does not make a new tag look like drift", () => {
  expect(resultOf([["a.b", { tags: null }, { tags: {} }, { tags: { team: "x" } }]]).drift).toBeUndefined();
});

test.each([
  ["only puts the object back", { size: 1, zone: "a" }, false],
  ["gives the drifted attribute a third value", { size: 3, zone: "a" }, true],
  ["also changes another attribute", { size: 1, zone: "b" }, true],
])("without a record of what was applied, a plan that %s", (_, declared, isNew) => {
  const result = resultOf([["a.b", { size: 1, zone: "a" }, { size: 2, zone: "a" }, declared]]);
  expect(bringsNewCode({}, { key: "app", inputs: "v1" }, false, result)).toBe(isNew);
});

test("an issue about thousands of objects fits GitHub's limit, and live values are only words", () => {
  const hostile = { note: "| @everyone <img src=x> `" };
  const result = resultOf(Array.from({ length: 3000 }, (_, n) => [`a.b[${n}]`, { note: "" }, hostile, { note: "" }]));
  const found = { class: "drifted", since: 0, head: "abc", marks: [], fingerprint: "0123456789" };
  const known = { checkedAt: 0, mended: {}, found };
  const { body } = renderDriftIssue({
    stack: "app",
    known,
    result,
    owners: ["team:acme/ops", "user:<b>"],
    logUrl: "log",
  });
  expect(Buffer.byteLength(body)).toBeLessThanOrEqual(COMMENT_BYTES);
  expect(body).toMatch(/And \d+ more attributes[^]*@acme\/ops, `<b>`[^]*planlock apply 01234567/);
  expect(body).not.toMatch(/@everyone|<img/);
});

test("the health table suggests a split for a slow plan, or for a lock that is often waited for", () => {
  const waits = (...days) => ({ waits: days.map((day) => ({ at: day * DAY, ms: 600_000 })) });
  const all = [
    { stack: "busy", status: "clean", planMs: 2000, stats: { appliedAt: 99 * DAY, ...waits(97, 98, 99) } },
    { stack: "calm", status: "clean", planMs: 60_000, stats: waits(1, 2, 99) },
    { stack: "slow", status: "clean", planMs: 61_000 },
  ];
  const page = renderHealth(all, "main", 100 * DAY, String);
  expect(page).toContain("| `busy` | Clean | 1970-04-10 00:00 UTC | 2 s | 30 min in 3 waits |");
  expect(page.match(/Consider.*/g)).toEqual([
    "Consider splitting `busy`: its lock was waited for 3 times in 30 days.",
    "Consider splitting `slow`: its plan takes 61 s.",
  ]);
});

test("shards cover every stack once and evenly, in whatever order the stacks come", () => {
  const stacks = Array.from({ length: 20 }, (_, n) => ({ name: `stack-${n}` }));
  const shares = [1, 2, 3].map((index) => shareOf(index === 2 ? stacks.toReversed() : stacks, { index, of: 3 }));
  expect(shares.map(({ length }) => length)).toEqual([7, 7, 6]);
  expect(new Set(shares.flat()).size).toBe(20);
});

test.each(["0/2", "3/2", "2", "1/0", "a/b"])("the shard %s is refused", (shard) => {
  expect(INPUTS["drift-check"].shape.shard.safeParse(shard).error.issues[0].message).toContain("such as `2/8`");
});
