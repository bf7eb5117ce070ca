// The engine alone: the commands that the action was seen to run for one stack, run for many.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { delimiter, join, relative } from "node:path";
import pMap from "p-map";
import { range, run, timed, writeFiles } from "./measure.js";

export const stackName = (index) => `stack-${index}`;

/** planlock hands the planned variables back to an apply in a file of the job's own. These stacks have no variables. */
const isVariablesFile = (arg) => arg.startsWith("-var-file=");

/** Runs the world's newest event with an engine that notes each call. */
export async function recordCommands(world, tofu) {
  const bin = mkdtempSync(join(world.dir, "recorder-"));
  const log = join(bin, "calls");
  const script = `#!/bin/sh\n{ printf '%s\\t' "$PWD" "$@"; echo; } >>'${log}'\nexec '${tofu}' "$@"\n`;
  writeFileSync(join(bin, "tofu"), script, { mode: 0o755 });
  const { workspace } = await world.last({
    inputs: { engine: "tofu" },
    env: { PATH: [bin, process.env.PATH].join(delimiter) },
  });
  const calls = readFileSync(log, "utf8").split("\t\n").slice(0, -1);
  return calls
    .map((call) => call.split("\t"))
    .map(([cwd, ...args]) => ({ cwd: relative(workspace, cwd), args: args.filter((arg) => !isVariablesFile(arg)) }));
}

/** Like a job, it starts from a fresh copy of the files. Only the plan files outlive it. */
export function runBare({ tofu, dir, files, count, prefix }, commands) {
  const checkout = join(dir, "checkout");
  rmSync(checkout, { recursive: true, force: true });
  writeFiles(checkout, files);

  async function runStack(index) {
    const own = (text) =>
      text.replace(/\/.*\/tfplan$/, join(dir, `${prefix}plan-${index}`)).replace(stackName(0), stackName(index));
    for (const { cwd, args } of commands) await run(tofu, args.map(own), join(checkout, own(cwd)));
  }
  return timed(() => pMap(range(count), runStack, { concurrency: availableParallelism() }));
}
