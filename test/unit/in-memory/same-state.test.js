// Two stacks of one pull request that have one state.
import { expect } from "@jest/globals";
import { approved, serverStack } from "./steps.js";
import { stack, story } from "./story.js";

story(
  "stacks that undo each other are told so, and not only to be applied again",
  { files: stack("net") },
  async (world) => {
    const pull = await approved(world, { ...serverStack("app"), ...serverStack("copy", "large", "app") });
    for (const name of ["app", "copy"]) {
      expect(pull.comment).not.toContain("each apply undoes the last");
      pull.approve("tomas");
      await world.command(pull, "mira", `apply ${name}`);
      await world.command(pull, "mira", "plan");
    }
    expect(pull.comment).toMatch(/each apply undoes the last[^]*Next:\*\* Remove one of them/);
  },
);
