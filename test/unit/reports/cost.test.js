import { costOnReplan, totalOf } from "../../../src/core/domain/cost.js";
import { errorsOf } from "../config/files.js";
import { estimate, read, SECRET, unknown, usd } from "./reading.js";

const eur = (change) => ({ ...usd(change), currency: "EUR" });
const withCosts = (component) => ({
  resources: [{ name: "aws_db.a", subresources: [{ name: "disk", costComponents: [component] }] }],
});
const unpriced = withCosts({ monthlyCost: "0", priceNotFound: true });
const unsupported = { summary: { unsupportedResourceCounts: { aws_fleet: 1 } } };
const failed = { metadata: { errors: [{ message: `No access with ${SECRET}` }] } };

test.each([
  ["an increase", estimate("40.561"), usd(40.56)],
  ["a saving", estimate("-7"), usd(-7)],
  ["a BOM and CRLF", `\uFEFF${JSON.stringify(estimate("1"), null, 2).replaceAll("\n", "\r\n")}\r\n`, usd(1)],
  ["only projects' changes", estimate(undefined, { diff: { resources: null, totalMonthlyCost: "3" } }), usd(3)],
  ["usage", estimate("0", { breakdown: withCosts({ monthlyCost: null }) }), { ...usd(0), plusUsage: true }],
  ["an untouched resource without a price", estimate("2", { pastBreakdown: unpriced, breakdown: unpriced }), usd(2)],
  ["a new resource without a price", estimate("0", { breakdown: unpriced }), unknown("unpriced")],
  ["an untouched unsupported type", estimate("0", unsupported), usd(0)],
  ["a project's error", estimate("0", failed), unknown("project-error")],
  ["no change in cost given", estimate(null, { diff: null }), unknown("unreadable")],
  ["an empty amount", estimate(""), unknown("unreadable")],
  ["no project", estimate("0", {}, { projects: [] }), unknown("unreadable")],
  ["text for a currency", estimate("0", {}, { currency: "<b>" }), unknown("unreadable")],
  ["nothing", "", unknown("unreadable")],
  ["Infracost 2's diff", { currency: "EUR", diff_total_monthly_cost: "12.00" }, eur(12)],
])("a report with %s", (_, printed, cost) => {
  expect(read("infracost", printed).cost).toEqual(cost);
});

test("an unsupported type that the plan changes is named", () => {
  expect(read("infracost", estimate("0", unsupported), { changedTypes: ["aws_fleet"] })).toMatchObject({
    cost: unknown("unpriced"),
    problem: expect.stringContaining("`aws_fleet`"),
  });
});

test("Infracost 2's plain scan is refused by name", () => {
  const { cost, problem } = read("infracost", { currency: "USD", projects: [{ project_name: "app", resources: [] }] });
  expect([cost, problem]).toEqual([unknown("unreadable"), expect.stringMatching(/Infracost 2.*--diff/)]);
});

test("a failed step's figure does not count", () => {
  expect(read("infracost", estimate("0"), { outcome: "failed" }).cost).toEqual(unknown("failed"));
});

test("Infracost's own words are scrubbed, or withheld with the values", () => {
  expect(read("infracost", estimate("0", failed)).problem).toContain("No access with ***");
  expect(read("infracost", estimate("0", failed), { addressesOnly: true }).problem).toBe(
    "Infracost reported an error.",
  );
});

test.each([
  [[usd(0.1), usd(0.2)], usd(0.3)],
  [[usd(1), unknown("failed")], unknown("failed")],
  [[usd(1), eur(1)], unknown("mixed-currencies")],
])("the total of %j", (costs, total) => {
  expect(totalOf(costs)).toEqual(total);
});

test.each([
  ["has fallen", usd(200), usd(5), [], usd(200)],
  ["has risen", usd(5), usd(200), [], usd(200)],
  ["has risen by what others showed", usd(60), usd(120), [usd(60)], usd(60)],
  ["has risen by more", usd(60), usd(200), [usd(60)], usd(140)],
  ["is missing", usd(5), undefined, [], unknown("missing")],
  ["is in another currency", usd(5), eur(1), [], unknown("mixed-currencies")],
  ["is unknown, as another's was", usd(5), unknown("unpriced"), [unknown("unpriced")], usd(5)],
  ["is known at last", unknown("failed"), usd(1), [], unknown("failed")],
])("a pull request whose cost %s at the merge", (_, shown, now, others, judged) => {
  expect(costOnReplan(shown, now, others)).toEqual(judged);
});

test.each(["-1", "$100", "100 USD", '""'])("%s is no threshold", (amount) => {
  expect(errorsOf(`apply_requirements: { checks: [{ approved: { cost_threshold: ${amount} } }] }`)).toEqual([
    expect.stringContaining("without a currency"),
  ]);
});

test.each(["hooks: { plan: { post: [STEP] } }", 'workflows: [{ tag_query: "", apply: [{ type: apply }, STEP] }]'])(
  "a report is refused in %s",
  (text) => {
    expect(errorsOf(text.replace("STEP", "{ type: run, cmd: [a], report: infracost }"))).toEqual([
      expect.stringContaining("only under a workflow's `plan`"),
    ]);
  },
);
