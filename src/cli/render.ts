import { readFile, stat } from "node:fs/promises";
import { parseArgs } from "node:util";
import { MAX_PLAN_BYTES, parsePlan, planTooLarge } from "../core/domain/plan/json/parse.js";
import { summarise } from "../core/domain/plan/summary.js";
import { renderSummary } from "../core/domain/render/plan.js";
import { Scrubber } from "../core/domain/scrubber.js";
import { UserError } from "../core/domain/user-error.js";

const USAGE = "Run `planlock render PLAN.json [--json]`, where PLAN.json is the output of `show -json`.";

/** Prints a reviewer's summary of a plan. Exits 2 where the plan holds changes that the summary cannot count. */
export async function render(args: string[]): Promise<number> {
  const { file, json } = readArguments(args);
  const summary = summarise(parsePlan(await readPlan(file)), new Scrubber());
  const { counts, errored, hasChanges, unsupported } = summary;

  const output = json ? JSON.stringify({ ...counts, errored, hasChanges, unsupported }) : renderSummary(summary);
  process.stdout.write(`${output}\n`);
  if (unsupported.length === 0) return 0;
  process.stderr.write("The plan has changes that planlock cannot review. Read the engine's own text for them.\n");
  return 2;
}

function readArguments(args: string[]): { file: string; json: boolean } {
  const { values, positionals } = parseOptions(args);
  const [file, ...surplus] = positionals;
  if (file === undefined || surplus.length > 0) throw new UserError("`render` takes exactly one file.", USAGE);
  return { file, json: values.json };
}

function parseOptions(args: string[]) {
  try {
    return parseArgs({ args, allowPositionals: true, options: { json: { type: "boolean", default: false } } });
  } catch (cause) {
    throw new UserError((cause as Error).message, USAGE, { cause });
  }
}

async function readPlan(file: string): Promise<Buffer> {
  const unreadable = (cause: unknown): never => {
    throw new UserError(`Cannot read ${file}: ${(cause as Error).message}.`, USAGE, { cause });
  };
  const { size } = await stat(file).catch(unreadable);
  if (size > MAX_PLAN_BYTES) throw planTooLarge();
  return readFile(file).catch(unreadable);
}
