// The engine without planlock: it builds the states to start from, and tells what it planned.
import { execFile } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { writeFiles } from "../../../../scripts/bench/measure.js";
import { locateTools } from "../../../../scripts/tools/locate.js";

export async function applyBare(world, files, stacks) {
  const { [world.engine]: engine, terragrunt } = locateTools();
  const dir = join(world.dir, "bare");
  writeFiles(dir, files);
  const env = { ...world.outside.env, PATH: process.env.PATH, HOME: dir, CHECKPOINT_DISABLE: "1", TG_TF_PATH: engine };
  for (const { name, isUnit } of stacks) {
    const run = (...args) => promisify(execFile)(isUnit ? terragrunt : engine, args, { cwd: join(dir, name), env });
    if (!isUnit) await run("init", "-no-color");
    await run("apply", "-auto-approve", "-no-color");
  }
}

/** Makes every run's engine keep what `show` prints. Returns a function that gives the newest plan of each stack. */
export function tapPlans(world) {
  const { [world.engine]: engine, terragrunt } = locateTools();
  const [bin, kept] = ["tap", "plans"].map((name) => join(world.dir, name));
  const script = `#!/bin/sh
[ "$1" = show ] || exec '${engine}' "$@"
file='${kept}'/$(date +%s%N)-$$
'${engine}' "$@" >"$file" && cat "$file"
`;
  mkdirSync(kept);
  writeFiles(bin, { [world.engine]: script });
  chmodSync(join(bin, world.engine), 0o755);
  symlinkSync(terragrunt, join(bin, "terragrunt"));
  world.defaults.env.PATH = [bin, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter);

  return () => {
    const texts = readdirSync(kept)
      .sort()
      .map((name) => readFileSync(join(kept, name), "utf8"));
    const plans = texts.filter((text) => text.startsWith("{")).map((text) => JSON.parse(text));
    return Object.fromEntries(plans.map((plan) => [plan.variables.stack.value, plan]));
  };
}
