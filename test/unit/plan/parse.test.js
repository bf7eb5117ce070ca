import { MAX_PLAN_BYTES, parsePlan, stringsIn } from "../../../src/core/domain/plan/json/parse.js";
import { UserError } from "../../../src/core/domain/user-error.js";
import { ENGINES, fixture, planJson, planWith, recorded, resource } from "./plans.js";

function refusalOf(json) {
  try {
    parsePlan(json);
  } catch (error) {
    return error;
  }
}

test("reads the engine's version, past a byte order mark", () => {
  expect(parsePlan(`\uFEFF${fixture("tofu", "mixed.json")}`).engineVersion).toBe("1.11.5");
});

test.each(ENGINES)("%s: numbers beyond 2^53 stay exact", (engine) => {
  const { before, after } = recorded(engine, "reviewed").resource_changes[0].change;
  expect([String(before.input.n), String(after.input.n)]).toEqual(["9007199254740993", "9007199254740992"]);
});

test.each([
  ["nothing", "", /not valid JSON/],
  ["truncated JSON", fixture("tofu", "sensitive.json").slice(0, 900), /not valid JSON/],
  ["JSON with a bare word", '{"password": SECRET}', /not valid JSON/],
  ["a binary plan", "PK\x03\x04\x14\x00", /binary plan/],
  ["an encrypted plan", '{"meta":{},"encrypted_data":"SECRET"}', /encrypted/],
  ["an event log", fixture("tofu", "applied.jsonl"), /log of `plan -json`/],
  ["a state file", '{"version":4,"serial":1,"lineage":"x","resources":[]}', /a state, not a plan/],
  ["`show -json` of a state", '{"format_version":"1.0","values":{}}', /a state, not a plan/],
  ["`show -json` of an empty state", '{"format_version":"1.0"}', /not a plan/],
  ["other JSON", "[null]", /not a plan/],
  ["a later format", planJson({ format_version: "2.0" }), /format version 2\.0/],
  ["a change without actions", planJson({ resource_changes: [{ address: "a.b", change: {} }] }), /0\.change\.actions/],
])("refuses %s, without quoting it", (_, json, problem) => {
  const error = refusalOf(json);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(problem);
  expect(error.message + error.cause).not.toContain("SEC");
});

test("refuses a plan over the limit, and names the limit", () => {
  expect(refusalOf(Buffer.allocUnsafe(MAX_PLAN_BYTES + 1)).message).toMatch(/1 GiB/);
});

test("stringsIn has planned values, data sources and constants, but not what only the state holds", () => {
  const resources = [
    { mode: "data", values: { output_path: "archive.zip" } },
    { mode: "managed", values: { name: "in the state" } },
  ];
  const expressions = { source: { constant_value: ["constant.txt"] }, other: { references: ["var.x"] } };
  const plan = planWith({
    resource_changes: [
      resource("a.b", "update", { before: { file: "old.zip" }, after: { deep: [{ file: "new.zip" }] } }),
    ],
    prior_state: { values: { root_module: { child_modules: [{ resources }] } } },
    configuration: { root_module: { module_calls: { m: { module: { resources: [{ expressions }] } } } } },
  });
  expect([...stringsIn(plan)].sort()).toEqual(["archive.zip", "constant.txt", "new.zip"]);
});
