import { secretsIn } from "../../../src/core/domain/plan/secrets.js";
import { ENGINES, planWith, recorded, resource } from "./plans.js";

test.each(ENGINES)("%s: finds variables, defaults, attributes and outputs, and nothing public", (engine) => {
  const found = secretsIn(recorded(engine, "sensitive")).filter((secret) => /^SEC|public/.test(secret));
  expect(found.sort()).toEqual(["SECDEFAULT", "SECLITERAL", "SECNESTED", "SECNEW", "SECOLD", "SECOUTPUT", "SECSCHEMA"]);
});

test("finds an invocation's arguments", () => {
  expect(secretsIn(recorded("terraform", "action"))).toContain("ran-SECACT");
});

const values = { hidden: { list: ["found"] }, open: "public" };
const state = { root_module: { child_modules: [{ resources: [{ values, sensitive_values: { hidden: true } }] }] } };
const call = (module, expressions) => ({ root_module: { module_calls: { m: { module, expressions } } } });

test.each([
  ["the prior state", { prior_state: { values: state } }],
  ["the planned values", { planned_values: state }],
  ["an output of the state", { prior_state: { values: { outputs: { o: { sensitive: true, value: "found" } } } } }],
  ["drift", { resource_drift: [resource("a.b", "update", { before: values, before_sensitive: { hidden: true } })] }],
  [
    "a value that is only now marked",
    { resource_changes: [resource("a.b", "update", { before: values, after_sensitive: { hidden: true } })] },
  ],
  ["a module's default", { configuration: call({ variables: { v: { sensitive: true, default: "found" } } }) }],
  [
    "a constant given to a module",
    { configuration: call({ variables: { v: { sensitive: true } } }, { v: { constant_value: "found" } }) },
  ],
])("looks in %s", (_, parts) => {
  expect(secretsIn(planWith(parts))).toEqual(["found"]);
});

test("a secret in JSON is also each of its values, as the engine prints them apart", () => {
  const after = '{"user":"mira","pin":123456}';
  const plan = planWith({ output_changes: { o: { actions: ["create"], after, after_sensitive: true } } });
  expect(secretsIn(plan)).toEqual([after, "mira", "123456"]);
});
