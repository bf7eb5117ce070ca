import { randomBytes } from "node:crypto";
import { stat } from "node:fs/promises";
import { relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import which from "which";
import { readEarlierPlan } from "../core/adapters/plan-source/earlier-plan.js";
import { run } from "../core/adapters/process.js";
import { differences, fingerprint, type FingerprintKey } from "../core/domain/plan/fingerprint.js";
import { MAX_PLAN_BYTES, parsePlan, planTooLarge, type Plan } from "../core/domain/plan/json/parse.js";
import { secretsIn } from "../core/domain/plan/secrets.js";
import { summarise } from "../core/domain/plan/summary.js";
import { describeDifference } from "../core/domain/render/differences.js";
import { Scrubber } from "../core/domain/scrubber.js";
import { plural } from "../core/domain/text/markdown.js";
import { names, quote } from "../core/domain/text/quoting.js";
import { UserError } from "../core/domain/user-error.js";

const ENGINES = ["tofu", "terraform"];
const USAGE = "In the initialised root, run `planlock compare REVIEWED... --with NEW` on the files of `plan -out`.";

interface Shown {
  file: string;
  engine: string;
  plan: Plan;
  madeAt: number;
}

/** Exits 0 where the new plan makes exactly the changes of the reviewed ones taken together, and 2 where not. */
export async function compare(args: string[]): Promise<number> {
  const { files, nextFile, engine, json } = readArguments(args);
  const next = await show(nextFile, engine ? [engine] : await enginesOnPath());
  const reviewed: Shown[] = [];
  for (const file of files) reviewed.push(await show(file, [next.engine]));

  const plans = [next, ...reviewed];
  // One plan may show in clear what only another marks as sensitive.
  const scrubber = new Scrubber(plans.flatMap(({ plan }) => secretsIn(plan)));
  const key = { id: "compare", secret: randomBytes(32) };
  const made = await digest(next, key, scrubber);
  const wanted = await Promise.all(reviewed.map((shown) => digest(shown, key, scrubber)));
  const prints = wanted.map(({ print }) => print);
  const found = [
    ...plans.flatMap((shown) => gapsIn(shown, scrubber)),
    ...differences(made.print, prints).map((it) => ({ ...it, message: describeDifference(it) })),
  ];

  const equal = found.length === 0;
  const lines = equal
    ? [`The plan is the reviewed one: ${plural(made.print.entries.length, "change")}.`]
    : ["The plan is not the reviewed one.", ...found.map(({ message }) => `- ${message}`)];
  process.stdout.write(`${json ? JSON.stringify({ equal, differences: found }) : lines.join("\n")}\n`);

  const touched = new Set([made, ...wanted].flatMap((it) => it.touched).map((path) => relative(".", path) || "."));
  if (!equal && touched.size > 0) {
    process.stderr.write(`Written after a plan that does not hold it, so taken as changed: ${names([...touched])}.\n`);
  }
  return equal ? 0 : 2;
}

function readArguments(args: string[]) {
  const { values, positionals: files } = parseArgs({
    args,
    allowPositionals: true,
    options: { with: { type: "string", multiple: true }, engine: { type: "string" }, json: { type: "boolean" } },
  });
  const { with: [nextFile, another] = [], engine, json } = values;
  if (files.length === 0 || nextFile === undefined || another !== undefined)
    throw new UserError("`compare` takes one or more reviewed plans, and one new plan after `--with`.", USAGE);
  if (engine !== undefined && !ENGINES.includes(engine))
    throw new UserError(`There is no engine ${quote(engine)}.`, "Give `--engine tofu` or `--engine terraform`.");
  return { files, nextFile, engine, json };
}

async function enginesOnPath(): Promise<string[]> {
  const paths = await Promise.all(ENGINES.map((name) => which(name, { nothrow: true })));
  if (paths.some(Boolean)) return ENGINES.filter((_, index) => paths[index]);
  throw new UserError("Neither `terraform` nor `tofu` is on PATH.", "Install the one that made the plans.");
}

/** An engine reads only plans of its own version, and `show` changes nothing, so each engine is tried in turn. */
async function show(file: string, engines: string[]): Promise<Shown> {
  const { mtimeMs } = await stat(file).catch((cause: unknown) => {
    throw new UserError(`Cannot read ${file}.`, USAGE, { cause });
  });
  const options = { cwd: ".", env: process.env, limit: { bytes: MAX_PLAN_BYTES, error: planTooLarge } };
  const complaints: string[] = [];
  for (const engine of engines) {
    const { code, stdout, stderr } = await run(engine, ["show", "-no-color", "-json", resolve(file)], options);
    if (code === 0) {
      const plan = parsePlan(stdout);
      return { file, engine, plan, madeAt: Math.min(mtimeMs, endOfSecondIn(plan)) };
    }
    complaints.push(`\`${engine} show\` cannot read ${file}:\n${stderr.trim()}`);
  }
  throw new UserError(complaints.join("\n"), USAGE);
}

/** The end of the second in the plan's `timestamp`. A copied plan file's mtime is later than the time of planning. */
function endOfSecondIn({ timestamp = "" }: Plan): number {
  return Date.parse(timestamp) + 1000 || Infinity;
}

async function digest({ file, plan, madeAt }: Shown, key: FingerprintKey, scrubber: Scrubber) {
  const { source, touched, ...destination } = await readEarlierPlan(file, plan, madeAt, process.cwd());
  const envelope = { ...destination, stack: ".", engine: plan.engineVersion, flags: [] };
  return { touched, print: fingerprint(plan, key, scrubber, { source, envelope, volatileVariables: [] }) };
}

/** The reasons why a plan does not list all its changes. Such a plan matches no other. */
function gapsIn({ file, plan }: Shown, scrubber: Scrubber) {
  const { errored, unsupported } = summarise(plan, scrubber);
  return [...(errored ? ["planning failed part of the way"] : []), ...unsupported].map((gap) => ({
    kind: "incomplete",
    message: `${quote(file)} cannot be compared: ${gap}.`,
  }));
}
