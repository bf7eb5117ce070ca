import { buildReport, PlanReport, summaryDigest } from "../../../src/core/domain/plan/report.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import {
  block,
  ENGINES,
  fixture,
  KEYED,
  planOf,
  planText,
  recorded,
  recordedReport,
  resource,
  summaryOf,
} from "./plans.js";

describe.each(ENGINES)("%s", (engine) => {
  test.each(["mixed", "sensitive", "deposed"])("the report of %s survives the trip through JSON", (name) => {
    const report = recordedReport(engine, name);
    expect(PlanReport.parse(JSON.parse(JSON.stringify(report)))).toEqual(report);
  });

  test.each([
    ["cut", (text) => text],
    ["whole", (text) => text.replace("will perform", "might perform")],
  ])("a secret that the engine prints in clear is not in %s diffs", (kind, alter) => {
    const text = alter(fixture(engine, "sensitive.txt"));
    const report = buildReport(recorded(engine, "sensitive"), text, new Scrubber(), KEYED);
    expect(text).toContain("SECOLD");
    expect(report.diffs.kind).toBe(kind);
    expect(JSON.stringify(report)).not.toContain("SEC");
  });
});

test("a secret that only the caller knows is in no part of the report", () => {
  const address = 'a.b["SECRET"]';
  const plan = planOf(resource(address, "create,forget", {}, { previous_address: 'a.c["SECRET"]' }));
  const report = buildReport(plan, planText([block(address)]), new Scrubber(["SECRET"]), KEYED);
  expect(report.diffs.kind).toBe("cut");
  expect(JSON.stringify(report)).not.toContain("SECRET");
});

test("without a key there is no fingerprint", () => {
  expect(buildReport(planOf(), "", new Scrubber(), undefined)).not.toHaveProperty("fingerprint");
});

test("summaryDigest follows addresses and actions, not values or order", () => {
  const digest = (...resources) => summaryDigest(summaryOf(planOf(...resources)));
  const [a, b] = [resource("r.a", "create"), resource("r.b", "create")];
  expect(digest(b, resource("r.a", "create", { after: { size: 2 } }))).toBe(digest(a, b));
  expect(digest(a)).not.toBe(digest(b));
  expect(digest(a, resource("r.b", "delete"))).not.toBe(digest(b, resource("r.a", "delete")));
});
