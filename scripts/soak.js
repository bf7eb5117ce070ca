// `npm run soak [-- --seed N --runs N]`: many pull requests contend for a few stacks, while runs die and GitHub misbehaves.
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { runOnLoopback } from "./tools/loopback.js";
import { setUp } from "./tools/set-up.js";

/** Each has a file in soak/casts. */
const MODES = ["before-merge", "train"];

const USAGE = `Usage: npm run soak -- [--seed N] [--runs N] [--jobs N] [--mode MODE]
  --seed  Chooses the changes, what people do, and the faults. Runs race, so no two soaks are quite alike. Default 1.
  --runs  Faults strike at least this many runs. There are 3 pull requests for every 20. Default 200.
  --jobs  How many runs go at once. Default 3.
  --mode  One of: ${MODES.join(", ")}.`;

const options = readOptions();
const { missing } = await setUp(["tofu"]).catch((error) => fail(error.message));
if (missing.length > 0) fail("The soak needs tofu. Put that on PATH, or micromamba to install it.");

const play = fileURLToPath(new URL("soak/play.js", import.meta.url));
process.exitCode = await runOnLoopback([play, JSON.stringify(options)]);

function readOptions() {
  const defaults = { seed: "1", runs: "200", jobs: "3", mode: "before-merge" };
  const options = Object.entries(defaults).map(([name, value]) => [name, { type: "string", default: value }]);
  let values;
  try {
    ({ values } = parseArgs({ options: Object.fromEntries(options) }));
  } catch (error) {
    fail(`${error.message}\n${USAGE}`);
  }
  if (!MODES.includes(values.mode)) fail(`There is no mode "${values.mode}".\n${USAGE}`);
  const whole = (name, least) =>
    /^\d+$/.test(values[name]) && Number(values[name]) >= least
      ? Number(values[name])
      : fail(`--${name} takes a whole number from ${least} up.\n${USAGE}`);
  return { mode: values.mode, seed: whole("seed", 0), runs: whole("runs", 1), jobs: whole("jobs", 1) };
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
