// With split jobs, a command on a branch's issue gets the job of a stack that it can move on.
import { expect } from "@jest/globals";
import * as code from "../../simulator/team/code.js";
import { approved, landed, settleWith } from "./steps.js";
import { config, server, stack, story } from "./story.js";

const promoted = config({
  mode: "after-merge",
  dirs: { prod: { github_environment: "prod", promote_from: "dir:dev" } },
});
story(
  "`plan` goes on with a failed promotion",
  { files: { ...stack("net"), ...promoted }, example: "split-jobs.yml" },
  async (world) => {
    const shared = (size) => server(code.MODULE, size);
    const calling = (dir) => ({ ...stack(dir), [`${dir}/module.tf`]: code.moduleCall(dir) });
    const sizeIn = (state) => Object.values(world.cloud.live(state))[0];
    await landed(world, { ...calling("dev"), ...calling("prod"), ...shared("small") });
    (await approved(world, shared("large"))).merge("mira");
    await settleWith(world, "is refused by the cloud", () => sizeIn("dev") === "large");
    const [issue] = world.issues;
    expect(issue.body).toMatch(/apply of `prod` failed.*comment `planlock plan`/s);
    for (let left = 3; left > 0; left--) await world.command(issue, "tomas", "plan");
    expect(sizeIn("prod")).toBe("large");
  },
);
