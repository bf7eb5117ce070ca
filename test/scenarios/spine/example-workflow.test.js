import { execFile, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import { locateTools } from "../../../scripts/tools/locate.js";
import { lacksTools } from "../../world/story.js";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const LINTED = "the example workflows pass actionlint";
if (!lacksTools(LINTED, ["actionlint"])) {
  test(LINTED, () => {
    const cwd = pathOf("../../../examples");
    const files = readdirSync(cwd).filter((name) => name.endsWith(".yml"));
    expect(files).toContain("one-job.yml");
    expect(spawnSync(locateTools().actionlint, files, { cwd, encoding: "utf8" })).toMatchObject({
      stdout: "",
      status: 0,
    });
  });
}

const PLAYED = "the main story passes as examples/one-job.yml under act, on OpenTofu and Node 20";
const ISOLATED = ["--map-root-user", "--net"];
if (!process.env.CI && spawnSync("unshare", [...ISOLATED, "ip", "link"]).status !== 0) {
  test.skip(`${PLAYED} (needs a network namespace)`, () => {});
} else if (!lacksTools(PLAYED, ["act", "tofu", "node20"])) {
  test(PLAYED, async () => {
    const env = { PATH: process.env.PATH, PLANLOCK_HOME: process.env.PLANLOCK_HOME };
    const { stdout } = await promisify(execFile)("unshare", [...ISOLATED, process.execPath, pathOf("under-act.js")], {
      env,
    });
    expect(JSON.parse(stdout)).toEqual([
      [0, "planned"],
      [0, "applied"],
      [0, "released"],
    ]);
  });
}
