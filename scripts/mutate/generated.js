// Tries the mutants that were compiled in, each on the unit tests that reach it.
import { readFileSync, writeFileSync } from "node:fs";
import { SLOW_TESTS, UNIT_TESTS } from "./targets.js";

/** Returns jest's report, and what `environment.js` has logged for each test. */
async function run(copy, tests, { targets, leftOut = [] }) {
  const [orders, log] = [copy.scratch(), copy.scratch()];
  writeFileSync(orders, JSON.stringify({ tests, targets, log }));
  const options = [
    "--selectProjects=unit",
    `--env=${copy.root}/scripts/mutate/environment.js`,
    `--testSequencer=${copy.root}/scripts/mutate/sequencer.js`,
    ...leftOut.map((file) => `--testPathIgnorePatterns=${file}`),
  ];
  const report = await copy.pass([...tests, ...options], { MUTATION_ORDERS: orders });
  const lines = readFileSync(log, "utf8").trim().split("\n");
  return { report, logged: lines.map((line) => JSON.parse(line)) };
}

const timeOf = ({ assertionResults }) => assertionResults.reduce((sum, { duration }) => sum + duration, 0);

/** Proves that the tests pass unmutated. Returns the mutants that each test file reaches, the quickest file first. */
export async function trace(copy, quick) {
  // The tests of the model's own mutants bundle the source by themselves, and need it as it was written.
  const leftOut = ["mutants.test.js", ...(quick ? SLOW_TESTS : [])];
  const { report, logged } = await run(copy, UNIT_TESTS, { leftOut });
  return report.testResults
    .toSorted((a, b) => timeOf(a) - timeOf(b))
    .map(({ name }) => ({
      file: name,
      reached: new Set(logged.flatMap(({ file, reached }) => (file === name ? reached : []))),
    }));
}

/** Returns those of the mutants' ids that fail a test. Each of `jobs` processes takes a share. */
export async function kill(copy, traces, ids, jobs) {
  const shares = Array.from({ length: jobs }, (_, job) => ids.filter((_id, index) => index % jobs === job));
  const killed = shares.map(async (share) => {
    const tests = traces.filter(({ reached }) => share.some((id) => reached.has(id))).map(({ file }) => file);
    return tests.length > 0 ? (await run(copy, tests, { targets: share })).logged.flatMap((test) => test.killed) : [];
  });
  return (await Promise.all(killed)).flat();
}
