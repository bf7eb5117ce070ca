import { execFile, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import { lacksTools } from "../../world/story.js";

const NAME = "examples/drift.yml opens an issue and tells the team, under act";
const ISOLATED = ["--map-root-user", "--net"];
if (!process.env.CI && spawnSync("unshare", [...ISOLATED, "ip", "link"]).status !== 0) {
  test.skip(`${NAME} (needs a network namespace)`, () => {});
} else if (!lacksTools(NAME, ["act", "tofu", "node20", "providers"])) {
  test(NAME, async () => {
    const env = { PATH: process.env.PATH, PLANLOCK_HOME: process.env.PLANLOCK_HOME };
    const script = fileURLToPath(new URL("under-act.js", import.meta.url));
    const { stdout } = await promisify(execFile)("unshare", [...ISOLATED, process.execPath, script], { env });
    expect(JSON.parse(stdout)).toEqual({
      code: 0,
      issues: ["Drift in app"],
      log: expect.stringMatching(/News from the drift check\. Drifted: `app`.*\/issues\/1/),
    });
  });
}
