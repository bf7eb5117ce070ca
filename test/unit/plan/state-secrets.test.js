import { addressesIn } from "../../../src/core/domain/plan/addresses-only.js";
import { hasBegun, liveTextOf } from "../../../src/core/domain/plan/apply-events.js";
import {
  parseState,
  replacedBy,
  secretOutputs,
  secretsInOutputs,
} from "../../../src/core/domain/plan/state-secrets.js";
import { planOf, resource } from "./plans.js";

const typed = (value) => ({ value, type: ["object", {}] });
const step = (type, value) => ({ type, value });

test("a state's secrets are its sensitive outputs and attributes", () => {
  const attributes = { id: "plain-id", input: typed({ user: "plain-user", keys: ["plain-key", "secret-key"] }) };
  const path = [step("get_attr", "input"), step("get_attr", "keys"), step("index", { value: 1, type: "number" })];
  const state = {
    version: 4,
    outputs: { host: { value: "plain-host" }, login: { value: { password: "secret-word" }, sensitive: true } },
    resources: [{ type: "terraform_data", instances: [{ attributes, sensitive_attributes: [path] }] }],
  };
  expect(parseState(JSON.stringify(state))).toEqual({
    secrets: ["secret-key", "secret-word"],
    plainOutputs: ["host"],
    reads: [],
  });
});

test("an encrypted state is not taken for one without secrets", () => {
  expect(parseState('{ "serial": 1, "lineage": "a", "encrypted_data": "" }')).toBeUndefined();
});

test("an output that was read is secret unless its state shows it to be plain", () => {
  const read = { outputs: { host: "a-host", password: "a-password", removed: "once-there" } };
  expect(secretOutputs(read, { plainOutputs: ["host"] })).toEqual(["a-password", "once-there"]);
  expect(secretOutputs(read, undefined)).toEqual(["a-host", "a-password", "once-there"]);
  const printed = { host: { sensitive: false, value: "a-host" }, password: { sensitive: true, value: "a-password" } };
  expect(secretsInOutputs(JSON.stringify(printed))).toEqual(["a-password"]);
});

test("the value that a secret replaces is secret, and a change beside a secret is not", () => {
  const update = (before, after) => planOf(resource("a.b", "update", { before, after }));
  const rotated = update({ url: "db://old-word", size: "small" }, { url: "db://new-word", size: "large" });
  expect(replacedBy(["new-word"], rotated)).toEqual(["db://old-word"]);
  expect(replacedBy(["new-word"], update({ env: ["new-word", "small"] }, { env: ["new-word", "large"] }))).toEqual([]);
});

const event = (type, message) => JSON.stringify({ "@level": "info", "@message": message, type });

test.each([
  [event("apply_complete", "a.b: Creation complete after 1s [id=NEW]"), "a.b: Creation complete after 1s", false],
  [event("provision_progress", 'a.b: (local-exec): Executing: ["NEW"]'), "a.b: (local-exec): Executing", true],
  [event("provision_progress", "a.b: (local-exec): NEW"), undefined, true],
  [event("diagnostic", "Error: NEW"), undefined, true],
  [event("of_a_later_engine", "NEW"), undefined, true],
  [event("outputs", "Outputs: 1"), undefined, false],
  ["a hook says NEW", undefined, true],
])("the live log has no value of %s", (line, text, saysMore) => {
  expect(liveTextOf(line)).toEqual({ text, saysMore });
});

test("an apply that could not start has generated nothing", () => {
  expect(hasBegun([event("version", "OpenTofu"), event("diagnostic", "Error: no credentials")])).toBe(false);
  expect(hasBegun([event("apply_start", "a.b: Creating...")])).toBe(true);
});

test("where secrets are unknown, not even an error's headline is shown", () => {
  const shown = addressesIn("Error: bad password NEW\n  with a.b\nNEW");
  expect(shown).toMatch(/^ {2}with a\.b\n.*only addresses/);
  expect(shown).not.toContain("NEW");
});
