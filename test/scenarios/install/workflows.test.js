import { spawnSync } from "node:child_process";
import { stringify } from "yaml";
import { locateTools } from "../../../scripts/tools/locate.js";
import { filesIn, ROOT, workflowBlocks } from "../../unit/docs/pages.js";
import { lacksTools } from "../../world/story.js";

const own = filesIn(".github/workflows", ".yml");

function complaints(tool, args, input) {
  const options = { cwd: ROOT, env: { PATH: process.env.PATH }, input, encoding: "utf8" };
  const { status, stdout, stderr } = spawnSync(locateTools()[tool], args, options);
  return status === 0 ? "" : `exit ${status}\n${stdout}${stderr}`;
}

if (!lacksTools("actionlint", ["actionlint"])) {
  test.each(workflowBlocks())("$where passes actionlint", ({ workflow }) => {
    expect(complaints("actionlint", ["-"], stringify(workflow))).toBe("");
  });

  test("the repository's own workflows pass actionlint", () => {
    expect(complaints("actionlint", own)).toBe("");
  });
}

if (!lacksTools("zizmor", ["zizmor"])) {
  test.each([...filesIn("examples", ".yml"), ...own])("%s passes zizmor", (file) => {
    expect(complaints("zizmor", ["--offline", "--strict-collection", "--config", ".github/zizmor.yml", file])).toBe("");
  });
}
