import { existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { installDependencies } from "../../../scripts/tools/dependencies.js";
import { startMachine } from "./machine.js";

let machine;
beforeEach(async () => {
  machine = await startMachine();
  utimesSync(machine.addProgram("package-lock.json", "{}"), 2000, 2000);
});
afterEach(() => machine.stop());

const install = () => installDependencies(machine.root, { PATH: join(machine.root, "bin") });

test.each([
  ["missing", undefined, true],
  ["older than the lockfile", 1000, true],
  ["newer than the lockfile", 3000, false],
])("node_modules is %s", (_, time, runs) => {
  machine.addProgram("bin/npm", '#!/bin/sh\n: > "ran-$1"\n');
  if (time) utimesSync(machine.addProgram("node_modules/.package-lock.json", "{}"), time, time);
  install();
  expect(existsSync(join(machine.root, "ran-ci"))).toBe(runs);
});

test("a failed install is an error", () => {
  machine.addProgram("bin/npm", "#!/bin/sh\nexit 1\n");
  expect(install).toThrow("npm ci failed");
});
