import { execFile, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import { lacksTools } from "../../world/story.js";

const PLAYED = "examples/trunk.yml takes a merge through three jobs under act";
const ISOLATED = ["--map-root-user", "--net"];
if (!process.env.CI && spawnSync("unshare", [...ISOLATED, "ip", "link"]).status !== 0) {
  test.skip(`${PLAYED} (needs a network namespace)`, () => {});
} else if (!lacksTools(PLAYED, ["act", "tofu", "node20"])) {
  test(PLAYED, async () => {
    const script = fileURLToPath(new URL("under-act.js", import.meta.url));
    const env = { PATH: process.env.PATH, PLANLOCK_HOME: process.env.PLANLOCK_HOME };
    const { stdout, stderr } = await promisify(execFile)("unshare", [...ISOLATED, process.execPath, script], { env });
    process.stderr.write(stderr);
    expect(JSON.parse(stdout)).toEqual({
      codes: [0, 0],
      beforeMerge: ["", "", ""],
      afterMerge: ["cache", "cache", "cache"],
      deployments: ["dev success", "stage success", "prod success"],
    });
  });
}
