import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { INPUTS } from "../../../src/actions/inputs.js";

const root = new URL("../../../", import.meta.url);
const actions = ["root", ...readdirSync(new URL("actions", root))];

const declaredBy = (action) =>
  parse(readFileSync(new URL(action === "root" ? "action.yml" : `actions/${action}/action.yml`, root), "utf8")).inputs;

test("every action has a schema, and every schema an action", () => {
  expect(Object.keys(INPUTS).sort()).toEqual(actions.toSorted());
});

test.each(actions)("%s parses exactly the inputs that its action.yml declares", (action) => {
  expect(Object.keys(INPUTS[action].shape).sort()).toEqual(Object.keys(declaredBy(action)).sort());
});

test.each(actions)("%s accepts its defaults, so that no input is required", (action) => {
  const defaults = Object.entries(declaredBy(action)).map(([name, input]) => [name, input.default ?? ""]);
  expect(INPUTS[action].safeParse(Object.fromEntries(defaults)).error).toBeUndefined();
});
