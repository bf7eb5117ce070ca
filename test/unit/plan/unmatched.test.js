import { unmatchedIn, unmatchedInAll } from "../../../src/core/domain/plan/unmatched.js";

const plan = {
  resource_changes: [{ address: "a.web[0]" }, { address: 'module.m["x"].a.db' }],
  prior_state: { values: { root_module: { resources: [{ address: "data.a.read" }], child_modules: [] } } },
};

test.each([
  ["-replace=a.web[0]", true],
  ["-replace=a.web", false],
  ["-target=a.web", true],
  ["-target=a.we", false],
  ["-target=module.m", true],
  ['-target=module.m["x"]', true],
  ["-target=data.a.read", true],
])("%s names an object: %s", (flag, expected) => {
  expect(unmatchedIn(plan, [flag])).toEqual(expected ? [] : [flag.split("=")[1]]);
});

test("an address is unmatched only if every stack has a plan that lacks it", () => {
  expect(unmatchedInAll([["a.b", "a.c"], ["a.c"]])).toEqual(["a.c"]);
  expect(unmatchedInAll([["a.b"], undefined])).toEqual([]);
});
