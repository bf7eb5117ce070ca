// `npm test`: sets up whatever a fresh clone lacks, then runs jest with the arguments given.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { availableParallelism, constants } from "node:os";
import { fileURLToPath } from "node:url";
import { CATALOG, TOOL_NAMES } from "./tools/catalog.js";
import { setUp } from "./tools/set-up.js";

const { missing } = await setUp(TOOL_NAMES).catch((error) => fail(error.message));

if (missing.length > 0) {
  const remedy = "Put micromamba on PATH, or the versions that environment.yml gives.";
  if (process.env.CI) fail(`Missing tools: ${missing.join(", ")}. No suite may be skipped in CI. ${remedy}`);
  for (const name of missing) console.error(`${name} is missing. Skipped suites: ${CATALOG[name].suites}.`);
  console.error(`${remedy}\n`);
}

const args = process.argv.slice(2);
// Named files run whichever project they are in.
if (args.length === 0) args.push("--ignoreProjects=thorough");
// By default jest leaves a core idle, and it rejects a second choice of workers.
if (!args.some((arg) => /^(-i$|-w|--run-?in-?band|--max-?workers)/i.test(arg))) {
  args.unshift(`--maxWorkers=${availableParallelism()}`);
}

const jest = spawn(
  process.execPath,
  ["--experimental-vm-modules", "--no-warnings", "node_modules/jest/bin/jest.js", ...args],
  {
    cwd: fileURLToPath(new URL("..", import.meta.url)),
    stdio: "inherit",
  },
);
// Outliving jest lets the temporary product home be removed.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => jest.kill(signal));
const [code, signal] = await once(jest, "exit");
process.exitCode = code ?? 128 + constants.signals[signal];

function fail(message) {
  console.error(message);
  process.exit(1);
}
