// GitHub does not say when a hidden pull request closed, and each run must not take that for a new close.
import { expect } from "@jest/globals";
import { push } from "../../simulator/team/people.js";
import { approved, extra, serverStack } from "./steps.js";
import { config, story } from "./story.js";

story(
  "the runs for a hidden pull request's sandbox end, though it cannot be destroyed",
  { files: { ...serverStack("app"), ...config({ sandbox: { tag_query: "dir:app" } }) }, example: "split-jobs.yml" },
  async (world) => {
    const pull = await approved(world, extra("app"), "sandbox");
    push(world, pull.branch, [world.tip], { ...world.objects.filesOf(world.tip), "README.md": "# New\n" }, "mira");
    world.hub.repository.collectGarbage();
    pull.hide("maya");
    await world.sweep();
    await world.sweep();
    expect(world.violation).toBeUndefined();
    expect(world.issues.map(({ body }) => body)).toEqual([expect.stringContaining("by hand")]);
  },
);
