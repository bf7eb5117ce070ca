import { expect } from "@jest/globals";
import { serverStack } from "./steps.js";
import { config, server, story } from "./story.js";

story(
  "a report job, which cannot read issues, does not fail for a merge that has an issue by then",
  { files: { ...serverStack("app"), ...config({ mode: "after-merge" }) }, example: "split-jobs.yml" },
  async (world) => {
    const pull = world.openPull(server("app", "large"));
    const run = world.start(world.pending[0]);
    while (run.running[0].name !== "report") await world.advance(run.running[0], Infinity);
    // It has recorded the plans, and has yet to publish them.
    const [report] = run.running;
    while (!world.storedLedger.changes["#1"].stacks[0].plan) await world.advance(report, 1);

    pull.merge("maya", "merge", { bypass: true });
    while (world.pending.length > 0) await world.finish(world.start(world.pending[0]));
    expect(world.issues).toHaveLength(1);
    await world.finish(run);
    expect(report.steps.at(-1).outputs.summary).not.toContain("lacks the `issues: write`");
  },
);
