import { expect, test } from "@jest/globals";
import { listAffected } from "../../../src/core/domain/ledger/affected-stacks.js";
import { assertApart } from "../../../src/core/domain/stacks/promotion.js";
import { change, CONFIG, EMPTY_BACKEND, layout, s3 } from "./in-memory.js";

const environments = (lines) => ({
  [CONFIG]: `dirs:\n  app:\n    environments:\n${lines.map((line) => `      ${line}\n`).join("")}`,
  "app/main.tf": EMPTY_BACKEND,
  "config/prod.tfvars": "",
});
const at = (name, key = name, more = "") => `${name}: { backend_config: { bucket: state, key: ${key} }, ${more} }`;

/** Each stack that these edits put up for planning, in order, with the environments that it waits for. */
function chainOf(files, edits) {
  const [base, tree] = [files, { ...files, ...edits }].map((each) => ({ commit: "", layout: layout(each) }));
  const { affected } = listAffected(base, tree, change(files, edits).stacks, []);
  return affected.map(({ name, after = [], environment }) => [name, after, environment]);
}

test("a change to prod alone also has the environments before it planned", () => {
  const files = environments([
    at("dev"),
    at("stage"),
    at("prod", "prod", "var_files: [../config/prod.tfvars], github_environment: live"),
  ]);
  expect(chainOf(files, { "config/prod.tfvars": "size = 2\n" })).toEqual([
    ["app@dev", [], "dev"],
    ["app@stage", ["app@dev"], "stage"],
    ["app@prod", ["app@stage", "app@dev"], "live"],
  ]);
});

test("`promote_from: false` takes an environment out of the order", () => {
  const files = environments([
    at("dev"),
    at("prod", "prod", "var_files: [../config/prod.tfvars], promote_from: false"),
  ]);
  expect(chainOf(files, { "config/prod.tfvars": "size = 2\n" })).toEqual([["app@prod", [], "prod"]]);
});

test("two environments on one state are an error, even with a third between them", () => {
  const files = environments([at("dev", "shared"), at("stage"), at("prod", "shared")]);
  expect(() => chainOf(files, { "app/more.tf": "" })).toThrow("`app@dev` and `app@prod` resolve to one state");
});

test("so are two directories on one state", () => {
  const apart = (key) => {
    const { stacks } = layout({
      [CONFIG]: "dirs:\n  prod: { promote_from: 'dir:dev' }\n",
      "dev/main.tf": s3("dev"),
      "prod/main.tf": s3(key),
    });
    return () => assertApart(stacks, stacks);
  };
  expect(apart("dev")).toThrow("`dev` and `prod` resolve to one state");
  expect(apart("prod")).not.toThrow();
});
