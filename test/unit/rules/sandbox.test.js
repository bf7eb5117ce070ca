import { stacksToCopy } from "../../../src/core/domain/rules/sandbox.js";

const copy = (...stacks) => ({ kind: "copy", stacks });
const refused = (...stacks) => ({ kind: "refused", refusals: [{ kind: "no-sandbox", stacks }] });

test.each([
  [[], ["app"], copy("app")],
  [["app"], ["db", "app"], copy("app", "db")],
  [["app"], [], copy("app")],
  [["app", "prod"], undefined, copy("app")],
  [["prod"], ["db"], copy("db")],
  [[], undefined, copy()],
  [[], [], refused()],
  [["app"], ["db", "prod"], refused("prod")],
])("with copies of %j, asking for %j gives %j", (kept, asked, expected) => {
  expect(stacksToCopy({ kept, asked, allowed: ["app", "db"] })).toEqual(expected);
});
