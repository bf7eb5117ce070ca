// `npm run bench [-- --json] [--rounds N] [PART...]`: measures planlock beside what it is compared with.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { median } from "./bench/measure.js";
import { table } from "./bench/table.js";
import { setUp } from "./tools/set-up.js";

const PARTS = ["render", "discovery", "history", "runs", "forecast", "calls", "crowd", "large"];

const { values, positionals } = parseArgs({
  options: { json: { type: "boolean" }, rounds: { type: "string", default: "3" } },
  allowPositionals: true,
});
const rounds = Number(values.rounds);
if (!Number.isInteger(rounds) || rounds < 1) fail("--rounds takes a whole number, 1 or more.");
if (positionals.some((name) => !PARTS.includes(name))) fail(`The parts are: ${PARTS.join(", ")}.`);

const { tools, missing, home } = await setUp(["tofu", "terragrunt"]).catch((error) => fail(error.message));
if (missing.length > 0)
  fail(`The benchmark needs ${missing.join(", ")}. Put that on PATH, or micromamba to install it.`);
const dir = mkdtempSync(join(tmpdir(), "planlock-bench-"));
process.on("exit", () => rmSync(dir, { recursive: true, force: true }));

const figures = {};
for (const name of PARTS.filter((each) => positionals.length === 0 || positionals.includes(each))) {
  // A part may import packages, which a fresh clone has only now.
  const { prepare } = await import(`./bench/${name}.js`);
  const playRound = await prepare({ tools, dir, planlock: join(home, "dist", "planlock.js") });
  const samples = [];
  for (let round = 0; round < rounds; round++) {
    console.error(`${name}: round ${round + 1} of ${rounds}`);
    samples.push(await playRound(round));
  }
  for (const key of Object.keys(samples[0])) figures[key] = Number(median(samples.map((each) => each[key])).toFixed(2));
}

console.log(`\n${table(figures)}`);
if (values.json) console.log(JSON.stringify(figures));

function fail(message) {
  console.error(message);
  process.exit(1);
}
