import { engineNameOf } from "../../../src/core/domain/engine/version-choice.js";
import { affected, names, stacksOf, unseen } from "./in-memory.js";

const unit = (rest = "") => `include {\n  path = find_in_parent_folders("root.hcl")\n}\n${rest}\n`;
const exclude = (condition, actions = '"all"') => `exclude {\n  if = ${condition}\n  actions = [${actions}]\n}\n`;
const live = (own, parent = "") => ({ "root.hcl": parent, "a/terragrunt.hcl": unit(own), "a/main.tf": "" });

test.each([
  [exclude("true"), "", false],
  [exclude('"true"', '"plan", "apply"'), "", false],
  ["", exclude('contains(["a"], path_relative_to_include())', '"all_except_output"'), false],
  ["skip = true", "", false],
  ["", "skip = true", false],
  ["skip = false", "skip = true", true],
  [exclude("false"), exclude("true"), true],
  [exclude("true", '"destroy"'), "", true],
  [exclude('get_env("OFF", "true")'), "", true],
  [`feature "off" {\n  default = true\n}\n${exclude("feature.off.value")}`, "", true],
])("a unit with %j under %j runs: %s", (own, parent, runs) => {
  expect(names(live(own, parent))).toEqual(runs ? ["a"] : []);
});

test("to exclude a unit is not to delete it, and to let it run again plans it", () => {
  const off = { "a/terragrunt.hcl": unit(exclude("true")) };
  expect(affected(live(""), off)).toEqual([]);
  expect(unseen(live(""), off).excluded).toEqual(["a"]);
  expect(unseen(live(exclude("true")), { "README.md": "" }).excluded).toEqual([]);
  expect(affected(live(exclude("true")), live(""))).toEqual(["a"]);
});

describe("terraform_binary", () => {
  const engineFor = (binary, engine) =>
    engineNameOf(stacksOf(live("", `terraform_binary = ${binary}`), { engine }).a, ["tofu"]);

  test("chooses the engine", () => {
    expect(engineFor('"terraform"')).toBe("terraform");
    expect(engineFor('"/usr/local/bin/terraform"', "terraform")).toBe("terraform");
    expect(engineFor('get_env("ENGINE")', "tofu")).toBe("tofu");
  });

  test.each([
    ['"terraform"', "tofu", /`terraform_binary` is `terraform`, but .* chooses `tofu`/],
    ['"${get_repo_root()}/bin/wrapper"', "tofu", /is `.\/bin\/wrapper`, and planlock runs only/],
    ['get_env("ENGINE")', undefined, /not known without running/],
  ])("%s with the engine %s is refused", (binary, engine, message) => {
    expect(() => engineFor(binary, engine)).toThrow(message);
  });
});
