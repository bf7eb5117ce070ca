// `npm run soak [-- --seed N --runs N]`: many pull requests contend for a few stacks, while runs die and GitHub misbehaves.
import { parseArgs } from "node:util";
import { setUp } from "./tools/set-up.js";

const CASTS = { "before-merge": "./soak/casts/before-merge.js", train: "./soak/casts/train.js" };

const USAGE = `Usage: npm run soak -- [--seed N] [--runs N] [--jobs N] [--mode MODE]
  --seed  Chooses the changes, what people do, and the faults. Runs race, so no two soaks are quite alike. Default 1.
  --runs  Faults strike at least this many runs. There are 3 pull requests for every 20. Default 200.
  --jobs  How many runs go at once. Default 3.
  --mode  One of: ${Object.keys(CASTS).join(", ")}.`;

const { mode, ...options } = readOptions();
const { missing } = await setUp(["tofu"]).catch((error) => fail(error.message));
if (missing.length > 0) fail("The soak needs tofu. Put that on PATH, or micromamba to install it.");

// These import packages, which a fresh clone has only now.
const { soak } = await import("./soak/soak.js");
const { Cast } = await import(CASTS[mode]);
const { findings, score } = await soak(Cast, options, console.log);

for (const { kind, what } of findings) console.log(`${kind}: ${what}`);
console.log(JSON.stringify(score));
process.exitCode = findings.length > 0 ? 1 : 0;

function readOptions() {
  const defaults = { seed: "1", runs: "200", jobs: "3", mode: "before-merge" };
  const options = Object.entries(defaults).map(([name, value]) => [name, { type: "string", default: value }]);
  let values;
  try {
    ({ values } = parseArgs({ options: Object.fromEntries(options) }));
  } catch (error) {
    fail(`${error.message}\n${USAGE}`);
  }
  if (!Object.hasOwn(CASTS, values.mode)) fail(`There is no mode "${values.mode}".\n${USAGE}`);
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
