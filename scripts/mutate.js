// `npm run mutate`: removes one safeguard at a time from a copy of the source, and expects a test to fail.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { availableParallelism, constants } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { CannotJudge, Copy } from "./mutate/copy.js";
import { EQUIVALENT } from "./mutate/equivalent.js";
import * as generated from "./mutate/generated.js";
import * as listed from "./mutate/listed.js";
import { LISTED, SAFETY_RULES } from "./mutate/targets.js";
import { verdictOf } from "./mutate/verdict.js";
import { installDependencies } from "./tools/dependencies.js";

const USAGE = `Usage: npm run mutate -- [--jobs N] [--quick] [PATH...]
  PATH     Tries only the mutants in these files or folders. Default: all of scripts/mutate/targets.js.
  --jobs   How many processes test at once. Default: one for each processor.
  --quick  Leaves out the tests that play random histories, so more mutants may survive.`;

const root = resolve(import.meta.dirname, "..");
const { paths, jobs, quick } = readOptions();
installDependencies(root);
// This imports a package, which a fresh clone has only now.
const { instrument } = await import("./mutate/guards.js");

// Exiting removes the copy.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(128 + constants.signals[signal]));

try {
  const { lines, score, passes } = await mutate();
  console.log([...lines, JSON.stringify(score)].join("\n"));
  process.exitCode = passes ? 0 : 1;
} catch (error) {
  if (!(error instanceof CannotJudge)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}

async function mutate() {
  const ruleFiles = SAFETY_RULES.flatMap(filesAt);
  const known = [...ruleFiles, ...LISTED.map(({ file }) => file)];
  for (const path of paths) if (!known.some((file) => isAt(path, file))) fail(`Nothing is mutated in ${path}.`);
  const isChosen = (file) => paths.length === 0 || paths.some((path) => isAt(path, file));

  const copy = new Copy(root);
  const read = (file) => readFileSync(join(copy.root, file), "utf8");
  const edits = LISTED.filter(({ file }) => isChosen(file)).map((each) => listed.aim(each, read(each.file)));
  const rules = ruleFiles.filter(isChosen).map((file) => ({ file, ...instrument(file, read(file)) }));
  const guards = rules.flatMap(({ mutants }) => mutants);
  const ids = guards.map(({ id }) => id);

  console.error("Running the tests unmutated.");
  await listed.provePassing(copy, edits);
  const killed = await copy.edited(Object.fromEntries(rules.map(({ file, text }) => [file, text])), async () => {
    const traces = guards.length > 0 ? await generated.trace(copy, quick) : [];
    console.error(`Trying ${guards.length} generated and ${edits.length} listed mutants.`);
    return generated.kill(copy, traces, ids, jobs);
  });
  killed.push(...(await listed.kill(copy, edits)));

  const excuses = EQUIVALENT.filter(({ file }) => isChosen(file));
  return verdictOf([...guards, ...edits], new Set(killed), excuses);
}

function filesAt(path) {
  const found = statSync(join(root, path), { throwIfNoEntry: false });
  if (!found) throw new CannotJudge(`${path} is gone. Name its successor in targets.js.`);
  return found.isDirectory() ? readdirSync(join(root, path)).flatMap((name) => filesAt(`${path}/${name}`)) : [path];
}

function isAt(path, file) {
  return `${join(root, file)}/`.startsWith(`${resolve(root, path)}/`);
}

function readOptions() {
  let parsed;
  try {
    parsed = parseArgs({ options: { jobs: { type: "string" }, quick: { type: "boolean" } }, allowPositionals: true });
  } catch (error) {
    fail(error.message);
  }
  const { jobs = String(availableParallelism()), quick } = parsed.values;
  if (!/^[1-9]\d{0,2}$/.test(jobs)) fail("--jobs takes a whole number from 1 to 999.");
  return { paths: parsed.positionals, jobs: Number(jobs), quick };
}

function fail(message) {
  console.error(`${message}\n${USAGE}`);
  process.exit(1);
}
