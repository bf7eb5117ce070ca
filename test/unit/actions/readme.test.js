import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");

test("the README's workflow is the example that runs under act", () => {
  expect(read("README.md")).toContain(`\`\`\`yaml\n${read("examples/one-job.yml")}\`\`\``);
});
