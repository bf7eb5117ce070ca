import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { files } from "./app.js";

const BULK = `resource "terraform_data" "bulk" {
  count = 250
  input = "\${count.index} \${format("%020000d", 0)}"
}
`;

// The fake fails the world if anything sent passes one of GitHub's size limits.
story("a 5 MB plan fits GitHub's limits and keeps its destroys", { files }, async (world) => {
  // The engine prints these last.
  const doomed = Array.from({ length: 30 }, (_, index) => `zone_${index}`);
  world.seed("app", Object.fromEntries(doomed.map((name) => [name, { input: name }])));
  const pull = world.openPull({ files: { "app/main.tf": BULK } });
  const run = await world.last();

  expect(run.result).toBe("planned");
  expect(run.log.length).toBeGreaterThan(5_000_000);
  for (const page of [pull.comment, pull.check.summary, run.stepSummary]) {
    const [, warning] = /\[!CAUTION\]\n((?:>.*\n)+)/.exec(page);
    expect(doomed.filter((name) => !warning.includes(`\`terraform_data.${name}\``))).toEqual([]);
    expect(page).toContain("30 to destroy, 250 to add");
    expect(page).toContain(`/actions/runs/${run.id})`);
    expect(page.match(/^```/gm).length % 2).toBe(0);
  }
});
