import { isAtLeast, rereadsVariables, takesVariables } from "../../../src/core/domain/engine/versions.js";

const release = (text) => ({ name: text.split(" ")[0], version: text.split(" ")[1] });

test.each([
  ["terraform 1.5.7", [], false],
  ["terraform 1.10.1", ["apply"], true],
  ["terraform 1.10.2", ["apply"], false],
  ["terraform 1.15.0-rc1", ["init", "show", "apply"], false],
  ["tofu 1.10.6", ["init", "show", "workspace select"], false],
  ["tofu 1.11.0", ["init", "show", "workspace select", "apply"], true],
])("%s takes variables in %j, and reads them again at an apply: %s", (engine, commands, rereads) => {
  const asked = ["init", "show", "workspace select", "apply", "fmt"];
  expect(asked.filter((command) => takesVariables(release(engine), command))).toEqual(commands);
  expect(rereadsVariables(release(engine))).toBe(rereads);
});

test("versions are compared by number", () => {
  expect([isAtLeast("1.10.0", "1.9"), isAtLeast("1.4.7", "1.5"), isAtLeast("0.100.1", "0.79")]).toEqual([
    true,
    false,
    true,
  ]);
});
