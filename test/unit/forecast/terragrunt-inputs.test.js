// Which of a unit's inputs become unknown, given what its files do with a dependency's outputs.
import { mentionsIn } from "../../../src/core/adapters/forecast/mentions.js";
import { answerOf } from "../../../src/core/domain/forecast/placeholders.js";
import { inputsOf, locatesStateBy } from "../../../src/core/domain/forecast/unit-inputs.js";

const output = (name, more) => ({
  name,
  value: null,
  unknown: false,
  type: null,
  sensitive: false,
  change: "changed",
  ...more,
});
const NET = {
  ...{ stack: "net", dir: "net" },
  outputs: [
    output("id", { unknown: true }),
    output("zone", { value: "b", type: "string" }),
    output("same", { value: [1], type: ["set", "number"], change: "none" }),
    output("gone", { change: "removed" }),
    output("mixed", { value: { list: [null, 1, true, null] }, unknown: { list: [true], key: true } }),
  ],
};
const answer = JSON.parse(answerOf(NET));
const ID = answer.id.value;
const dependency = { net: { config_path: "../net" }, other: { config_path: "../other" } };

test("Terragrunt gets the planned outputs, with a placeholder for each unknown part", () => {
  const placeholder = expect.stringMatching(/^planlock-unknown-/);
  expect(answer).toEqual({
    id: { sensitive: false, type: "string", value: placeholder },
    zone: { sensitive: false, type: "string", value: "b" },
    same: { sensitive: false, type: ["set", "number"], value: [1] },
    mixed: {
      sensitive: false,
      type: ["object", { list: ["tuple", ["string", "number", "bool", "dynamic"]], key: "string" }],
      value: { list: [placeholder, 1, true, null], key: placeholder },
    },
  });
});

test.each([
  ["inputs = { a = dependency.net.outputs.id }", { inputs: { a: ID, b: 1 } }, { a: true }],
  [
    'inputs = { a = ["x", "${dependency.net.outputs.id}/y"] }',
    { inputs: { a: ["x", `${ID}/y`] } },
    { a: [false, true] },
  ],
  ["inputs = { a = { (dependency.net.outputs.id) = 1 } }", { inputs: { a: { [ID]: 1 } } }, { a: true }],
  ['inputs = { "a" = dependency.net.outputs["id"] == "x" ? 1 : 2 }', { inputs: { a: 2 } }, { a: true }],
  ["inputs = merge(local.b, { a = md5(dependency.net.outputs.id) })", { inputs: { a: "0f" } }, { a: true }],
  ['inputs = { a = lookup(include.root.dependency.net.outputs, "id") }', { inputs: { a: "x" } }, { a: true }],
  ["inputs = { a = upper(dependency.net.outputs.zone) }", { inputs: { a: "B" } }, {}],
  ["inputs = { a = upper(dependency.other.outputs.id) }", { inputs: { a: "X" } }, {}],
  ["inputs = dependency.net.outputs", { inputs: { id: ID } }, { id: true }],
  ['inputs = dependency.net.outputs.id == "x" ? { a = 1 } : {}', { inputs: {} }, undefined],
  ['generate "p" { contents = dependency.net.outputs.id }', { generate: { p: { contents: ID } } }, undefined],
  ["inputs = { a = dependency.net.outputs.id }}{", { inputs: { a: ID } }, undefined],
])("%s", async (text, rendered, expected) => {
  const found = inputsOf({ dependency, ...rendered }, await mentionsIn([text]), [NET], { root: "/repo", dir: "app" });
  expect(found && Object.fromEntries(found.unknown.map(({ name, unknown }) => [name, unknown]))).toEqual(expected);
});

test.each([
  ["zone", true],
  ["same", false],
])("a backend that reads the output %s may move: %s", async (name, moves) => {
  const mentions = await mentionsIn([`remote_state {\n  config = { key = dependency.net.outputs.${name} }\n}\n`]);
  expect(locatesStateBy(mentions, [NET])).toBe(moves);
});
