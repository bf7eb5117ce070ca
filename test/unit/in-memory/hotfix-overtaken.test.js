import { expect } from "@jest/globals";
import * as code from "../../simulator/team/code.js";
import { deploy, filesWith, hotfix, open } from "./day-two.js";
import { extra, landed } from "./steps.js";
import { story } from "./story.js";

story(
  "a hotfix whose stack comes to need a merge that waits for its lock is told to apply what it skipped",
  { files: filesWith({ mode: "after-merge", schedules: [] }) },
  async (world) => {
    await deploy(world, {}, "");
    const fix = await open(world, { ...extra("dev"), ...extra("prod") });
    await hotfix(world, fix);
    await landed(world, {
      "dev/output.tf": code.output("out"),
      "prod/reads.tf": code.reader("reads", "dev", "shared"),
    });
    await world.command(fix, "mira", "plan");
    await world.command(fix, "mira", "plan prod");
    expect(fix.comment).toMatch(/It reads `dev`, which the hotfix has skipped[^]*`planlock apply`/);

    fix.approve("tomas");
    expect(await world.command(fix, "mira", "apply")).toContain("`planlock lock --next --reason WHY`");
    await world.command(fix, "maya", "lock --next --reason hotfix");
    await world.command(fix, "mira", "plan");
    fix.approve("tomas");
    await world.command(fix, "mira", "apply");
    expect([fix.gate.state, world.cloud.live("prod")["terraform_data.reads"]]).toEqual(["success", "out"]);
  },
);
