// Other projects' plans, from many engine versions. PLANLOCK_PLAN_CORPUS names a folder of them with a COUNTS.tsv.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runRender } from "./run-render.js";

const folder = process.env.PLANLOCK_PLAN_CORPUS;

function expectedCounts(file) {
  const rows = readFileSync(join(folder, "COUNTS.tsv"), "utf8").trim().split("\n");
  const [[, ...columns], ...plans] = rows.map((row) => row.split("\t"));
  const [, ...cells] = plans.find(([name]) => name === file);
  return Object.fromEntries(columns.map((column, index) => [column, JSON.parse(cells[index])]));
}

if (folder) {
  test.each(readdirSync(folder).filter((file) => file.endsWith(".json")))(
    "%s renders with its counts",
    async (file) => {
      const json = await runRender(join(folder, file), "--json");
      const markdown = await runRender(join(folder, file));
      const result = JSON.parse(json.stdout);

      expect([json.code, markdown.code]).toEqual([0, 0]);
      expect(result).toMatchObject(expectedCounts(file));
      expect(markdown.stdout.startsWith("### No changes")).toBe(!result.hasChanges && !result.errored);
    },
  );
} else {
  test.skip("the plan corpus renders with its counts: PLANLOCK_PLAN_CORPUS is not set", () => {});
}
