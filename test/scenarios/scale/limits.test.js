// Each limit, just past its value, in a process that is ended if it takes much memory or processor time.
import { execFile } from "node:child_process";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { HOME } from "../../world/runner/action.js";
import { story } from "../../world/story.js";

const HEAP_CAP = "--max-old-space-size=128";
const noEngine = { needs: [] };

/** Runs the command beside the world's repository, and returns how it failed. */
function refusalOf(world, ...args) {
  const command = [process.execPath, HEAP_CAP, join(HOME, "dist", "planlock.js"), ...args];
  const env = { PATH: process.env.PATH, GIT_DIR: world.hub.repository.dir, GIT_WORK_TREE: world.dir };
  const capped = ["-c", 'ulimit -t 20 && exec "$@"', "sh", ...command];
  return promisify(execFile)("sh", capped, { cwd: world.dir, env }).catch(({ code, stderr }) => ({ code, stderr }));
}

const naming = (limit) => ({ code: 1, stderr: expect.stringContaining(`limit of ${limit}`) });

story("10,001 stacks are refused", noEngine, async (world) => {
  const stacks = Array.from({ length: 10_001 }, (_, at) => [`${at % 100}/${at}/main.tf`, world.backend(`s${at}`)]);
  world.push("main", Object.fromEntries(stacks));
  expect(await refusalOf(world, "stacks")).toEqual(naming("10,000 stacks"));
});

story("a configuration of 1 MiB and a byte is refused", noEngine, async (world) => {
  world.push("main", { ".github/planlock.yml": "[".repeat(2 ** 20 + 1) });
  expect(await refusalOf(world, "stacks")).toEqual(naming("1 MiB"));
});

story("a plan of 1 GiB and a byte is refused", noEngine, async (world) => {
  const file = join(world.dir, "plan.json");
  writeFileSync(file, "{");
  truncateSync(file, 2 ** 30 + 1);
  expect(await refusalOf(world, "render", file)).toEqual(naming("1 GiB"));
});

story("a command of 4 KiB and a byte is refused", { ...noEngine, plainNode: true }, async (world) => {
  const pull = world.openPull({ files: { "notes.txt": "" } });
  pull.say("mira", `planlock ${"plan ".padEnd(4097, "*")}`);
  const run = await world.last({ env: { NODE_OPTIONS: HEAP_CAP } });
  expect(run.code).toBe(1);
  expect(pull.replies).toEqual([expect.stringContaining("limit of 4 KiB")]);
});
