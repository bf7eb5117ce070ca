import { execFile } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { locateTools } from "../../scripts/tools/locate.js";
import { GIT_ENV } from "../fake-github/model/repository.js";

const HOME = process.env.PLANLOCK_HOME ?? fileURLToPath(new URL("../..", import.meta.url));

/** Somebody's clone of the world's repository. Its calls are asynchronous, since this process is also their server. */
export async function laptop(world) {
  const clone = mkdtempSync(join(world.dir, "laptop-"));
  const run = (program, args, { dir = ".", env, encoding = "utf8" } = {}) =>
    new Promise((resolve) => {
      const options = { cwd: join(clone, dir), env: { ...GIT_ENV, HOME: world.dir, CHECKPOINT_DISABLE: "1", ...env } };
      execFile(program, args, { ...options, encoding }, (error, stdout, stderr) =>
        resolve({ code: error ? error.code : 0, stdout, stderr }),
      );
    });
  const cloned = await run("git", ["clone", "--quiet", world.hub.repository.dir, "."]);
  if (cloned.code !== 0) throw new Error(cloned.stderr);
  return {
    path: (...parts) => join(clone, ...parts),
    planlock: (args, options) => run(process.execPath, [join(HOME, "dist/planlock.js"), ...args], options),
    git: (...args) => run("git", args),
    /** It has the credentials of a job, and like a job it reaches only loopback. */
    engine: (args, { env, ...options } = {}) =>
      run(locateTools()[world.engine], args, {
        ...options,
        env: { ...world.outside.env, ...world.defaults.env, ...env },
      }),
  };
}
