// `npm run simulate`: a seeded team uses planlock in memory, while runs die and events go astray. See test/simulator.
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { installDependencies } from "./tools/dependencies.js";

const USAGE = `Usage: npm run simulate -- [--seed N] [--runs N] [--jobs N] [--stories N] [--source DIR]
       npm run simulate -- --history N [--whole] [--source DIR]
  --seed     Chooses the histories. The same seed gives the same result. Default 1.
  --runs     Plays histories until they have had at least this many jobs. Default 2000.
  --jobs     How many processes play at once. Default: one for each processor.
  --stories  How many kinds of failure are shrunk and told. Default 3.
  --history  Plays one history again, and tells its story. A failing one is shrunk unless --whole is given.
  --source   Another checkout of planlock to simulate. Default: this one.`;

const root = resolve(import.meta.dirname, "..");
const { history, whole, stories, ...options } = readOptions();
installDependencies(root);
// This imports packages, which a fresh clone has only now.
const { simulate, withWorkers } = await import("../test/simulator/simulate.js");

if (history === undefined) {
  const { score, failures } = await simulate(options, ({ seed, violation }) =>
    console.log(`History ${seed} breaks ${violation.kind}: ${violation.what.split("\n")[0]}`),
  );
  const firstOfEachKind = new Map(failures.toReversed().map(({ kind, seed }) => [kind, seed]));
  await tell([...firstOfEachKind.values()].sort((a, b) => a - b).slice(0, stories));
  for (const [group, counts] of Object.entries(score.reached)) {
    const missed = Object.keys(counts).filter((name) => counts[name] === 0);
    if (missed.length > 0) console.log(`Not reached among the ${group}: ${missed.join(", ")}.`);
  }
  console.log(JSON.stringify(score));
  process.exitCode = failures.length > 0 ? 1 : 0;
} else await tell([history]);

async function tell(seeds) {
  if (seeds.length === 0) return;
  await withWorkers({ ...options, jobs: 1 }, async ([play]) => {
    for (const seed of seeds) {
      const { story, violation } = await play({ seed, shrinks: !whole });
      console.log(`\n== ${violation?.kind ?? "Every promise holds"}: npm run simulate -- --history ${seed}`);
      console.log(story.join("\n"));
      if (violation) process.exitCode = 1;
    }
  });
}

function readOptions() {
  const numbers = { seed: 1, runs: 2000, jobs: availableParallelism(), stories: 3, history: undefined };
  const options = Object.fromEntries([...Object.keys(numbers), "source"].map((name) => [name, { type: "string" }]));
  let values;
  try {
    ({ values } = parseArgs({ options: { ...options, whole: { type: "boolean" }, help: { type: "boolean" } } }));
  } catch (error) {
    fail(error.message);
  }
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  if (values.whole && !("history" in values)) fail("--whole needs --history.");
  if (!existsSync(resolve(values.source ?? root, "src/core"))) fail("--source takes a checkout of planlock.");
  for (const name of Object.keys(numbers).filter((each) => each in values)) {
    const least = ["runs", "jobs"].includes(name) ? 1 : 0;
    if (!/^\d{1,15}$/.test(values[name]) || Number(values[name]) < least)
      fail(`--${name} takes a whole number from ${least} up.`);
    numbers[name] = Number(values[name]);
  }
  if (numbers.seed > 9e9) fail("--seed takes a number up to 9000000000.");
  return { ...numbers, whole: values.whole, source: resolve(values.source ?? root) };
}

function fail(message) {
  console.error(`${message}\n${USAGE}`);
  process.exit(1);
}
