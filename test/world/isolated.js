import { execFile, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { test } from "@jest/globals";
import { lacksTools } from "./story.js";

const ISOLATED = ["--map-root-user", "--net"];

/** A test that runs a script where there is nothing but loopback, and judges the JSON that it prints. */
export function isolated(name, { script, needs }, judge) {
  if (!process.env.CI && spawnSync("unshare", [...ISOLATED, "ip", "link"]).status !== 0) {
    test.skip(`${name} (needs a network namespace)`, () => {});
  } else if (!lacksTools(name, needs)) {
    test(name, async () => {
      const env = { PATH: process.env.PATH, PLANLOCK_HOME: process.env.PLANLOCK_HOME };
      const args = [...ISOLATED, process.execPath, fileURLToPath(script)];
      judge(JSON.parse((await promisify(execFile)("unshare", args, { env })).stdout));
    });
  }
}
