import { dependencyWorkspace } from "../../../src/core/domain/engine/dependency-workspace.js";
import { mayBeMocked, mockingOf, warnedOf } from "../../../src/core/domain/engine/mocks.js";
import { lastDocumentIn } from "../../../src/core/domain/json-document.js";
import { canMove } from "../../../src/core/domain/plan/warnings.js";

const block = (settings) => ({ config_path: "../vpc", mock_outputs: { id: "mock", tags: { a: 1 } }, ...settings });
const merging = (strategy) => block({ mock_outputs_merge_strategy_with_state: strategy });

test.each([
  [block(), {}, {}],
  [block(), { other: 1 }, undefined],
  [merging("shallow"), { id: "real" }, { lacks: ["tags"] }],
  [block({ mock_outputs_merge_with_state: true }), { other: 1 }, { lacks: ["id", "tags"] }],
  [merging("shallow"), { id: null, tags: {} }, undefined],
  [merging("deep_map_only"), { id: "real", tags: {} }, { lacks: ["tags.a"] }],
  [merging("deep_map_only"), { id: "real", tags: { a: 2 } }, undefined],
])("%j with the real outputs %j is mocked: %j", (dependency, real, expected) => {
  expect(mockingOf(dependency, real)).toEqual(expected);
});

test("mocks for other commands are in no plan", () => {
  const allowing = (commands) => block({ mock_outputs_allowed_terraform_commands: commands });
  expect([["validate"], ["validate", "plan"], []].map(allowing).map(mayBeMocked)).toEqual([false, true, true]);
});

test("a dependency that is meant to have no outputs is never mocked", () => {
  const blocks = [{}, { skip: true }, { enabled: false }, { mock_outputs: {} }, { mock_outputs: null }].map(block);
  expect(blocks.map(mayBeMocked)).toEqual([true, false, false, false, false]);
});

test("a warning counts unless its dependency's outputs are skipped, in whichever file", () => {
  const warning = (dir) =>
    `WARN Config /r/${dir}/terragrunt.hcl is a dependency of /r/env/shared.hcl that has no outputs, but mock outputs provided and returning those.\n`;
  const rendered = { locals: { shared: { dependency: { vpc: block({ skip: true }) } } } };
  expect(warnedOf(warning("vpc") + warning("db"), rendered)).toEqual(["/r/db"]);
});

test("Terragrunt's JSON is found after whatever its hooks print", () => {
  expect(lastDocumentIn('{"a": 1}\nnoise{"hook": {"b": {"c": 2}}\n')).toEqual({ b: { c: 2 } });
  expect(lastDocumentIn("no JSON")).toBeUndefined();
});

test.each([
  ["git::https://example.test/m.git//vpc?ref=main", true],
  ["git@example.test:m.git//vpc", true],
  ["git::https://example.test/m.git//vpc?ref=v1.2.0", false],
  ["s3::https://example.test/latest.zip", true],
  ["tfr:///acme/vpc/aws?version=5.1.0", false],
  ["../../modules//vpc", false],
  ["/repo/modules/vpc", false],
])("the source %s can move: %s", (source, expected) => {
  expect(canMove(source)).toBe(expected);
});

describe("the workspace in which dependencies are read", () => {
  const stacks = ["vpc@default", "vpc@prod", "dns@default"].map((name) => ({
    ...{ dir: name.split("@")[0], workspace: name.split("@")[1] },
  }));
  const read = (readsOutputsOf, more, workspace = "prod") =>
    dependencyWorkspace({ name: "app@prod", workspace: "prod", readsOutputsOf, ...more }, workspace, stacks);

  test("is the unit's own, unless they have only a default one or it is a sandbox", () => {
    expect([read(["vpc"]), read(["unknown"]), read([]), read(["dns"], {}, "by-a-step")]).toEqual([
      "prod",
      "prod",
      "prod",
      "by-a-step",
    ]);
    expect([read(["dns"]), read(["vpc"], { sandbox: "up" })]).toEqual(["default", "default"]);
  });

  test("cannot differ between them", () => {
    expect(() => read(["vpc", "dns"])).toThrow("needs `dns` in the default workspace");
  });
});
