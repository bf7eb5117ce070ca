import { withForecasts } from "../../../src/core/domain/rules/forecasts.js";
import { groupMismatches, trainMismatches } from "../../../src/core/domain/rules/joint-plan.js";
import { fingerprintOf, kindsOf } from "./facts.js";

const counts = (more) => ({ delete: 0, replace: 0, ...more });
const forecast = (more) => ({
  outcome: "changes",
  forecast: { assumed: true },
  counts: counts({ replace: 1 }),
  ...more,
});
const OUTDATED = { outcome: "empty", forecast: { outdated: true } };

test.each([
  ["replaces an object", forecast(), {}, ["unreviewed"]],
  ["destroys an object", forecast({ counts: counts({ delete: 1 }) }), {}, ["unreviewed"]],
  ["only updates", forecast({ counts: counts() }), {}, []],
  ["has no counts", forecast({ counts: undefined }), {}, []],
  ["is denied", forecast({ counts: counts(), denied: true }), {}, ["denied"]],
  ["reads an output that is removed", { outcome: "errored", forecast: { broken: true } }, {}, ["errored"]],
  ["is targeted", forecast({ counts: counts() }), { options: { target: ["a.b"] } }, ["partial"]],
  ["is a targeted preview", { outcome: "empty" }, { options: { target: ["a.b"] } }, []],
  ["is being made", undefined, { planning: {} }, ["planning"]],
  ["is lost", undefined, { autoplan: true }, ["unplanned"]],
  ["is not made by itself", undefined, {}, []],
  ["is there", forecast({ counts: counts() }), { autoplan: true }, []],
  ["belongs to a deleted stack", undefined, { autoplan: true, presence: "deleted" }, []],
  ["has failed", forecast({ outcome: "errored" }), {}, []],
  ["owes nothing to the upstream", forecast({ forecast: {} }), {}, []],
  ["is outdated", OUTDATED, {}, ["stale"]],
  ["is outdated on a branch", OUTDATED, { kind: "branch" }, []],
  ["follows an upstream without changes", forecast(), { outcome: "empty" }, []],
])(
  "an upstream's review, where a forecast two stacks on %s",
  (_, plan, { kind = "pull-request", outcome = "changes", ...more }, refused) => {
    const stacks = [
      { name: "net", dependsOn: [], plan: { outcome } },
      { name: "other", dependsOn: [], plan: forecast() },
      { name: "db", dependsOn: ["net"] },
      { name: "dns", dependsOn: ["db"], presence: "present", plan, ...more },
    ];
    const reviewOf = ({ name }) => ({ approvers: [name], refusals: name === "net" ? [] : [{ kind: "unreviewed" }] });
    const { approvers, refusals } = withForecasts(reviewOf, { kind, stacks })(stacks[0]);
    expect([approvers, refusals.map((refusal) => refusal.status?.kind ?? refusal.kind)]).toEqual([["net"], refused]);
  },
);

test.each([
  ["elsewhere", true, []],
  ["unplanned", true, []],
  ["inherited", true, []],
  ["unread", true, ["differs"]],
  ["elsewhere", undefined, ["differs", "differs"]],
])("a joint plan with the gap %s, whose reviewed plan is a forecast (%s)", (kind, isForecast, mismatches) => {
  const result = {
    report: { fingerprint: fingerprintOf("a"), summary: { changes: [{}] } },
    forecast: { on: [], gaps: [{ kind }] },
  };
  const reviewed = [{ fingerprint: { ...fingerprintOf("b"), forecast: isForecast }, pull: {} }];
  expect(kindsOf(trainMismatches({ kind: "upstream", on: ["net"] }, result, reviewed))).toEqual(mismatches);
  expect(kindsOf(trainMismatches({ kind: "ready" }, result, reviewed))).toContain("differs");
  expect(kindsOf(groupMismatches({ mode: "after-merge", plan: {}, result, reviewed, touched: [] }))).toEqual(
    mismatches,
  );
});

test.each([
  ["lacks an output", { failure: { cause: "", output: "Error: Unsupported attribute" } }, {}, []],
  [
    "has another error",
    { failure: { cause: "", output: "Error: Reference to undeclared local value" } },
    {},
    ["failed"],
  ],
  ["is denied", { report: {} }, { denied: true }, ["denied"]],
])("a group's dependent whose upstream is in another job, and that %s", (_, found, plan, mismatches) => {
  const result = { ...found, forecast: { on: [], gaps: [{ kind: "elsewhere" }] } };
  const reviewed = [{ fingerprint: { ...fingerprintOf("b"), forecast: true }, pull: {} }];
  expect(kindsOf(groupMismatches({ mode: "after-merge", plan, result, reviewed, touched: [] }))).toEqual(mismatches);
});
