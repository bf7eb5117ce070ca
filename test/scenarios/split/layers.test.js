import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { appliesOf, approvedPull, changeTo, splitWorld, written } from "./stacks.js";

const CONFIG = `
dirs:
  network: { github_environment: core }
  database: { when_modified: { depends_on: "dir:network" } }
  app: { when_modified: { depends_on: "dir:database" } }
`;

story(
  "one command applies layer after layer, a run for each, and past a layer that has no changes",
  splitWorld(CONFIG, ["network", "database", "app"]),
  async (world) => {
    const pull = await approvedPull(world, changeTo(["network", "app"]));
    pull.say("mira", "planlock apply");
    const first = await world.last();
    expect(written(world)).toEqual(["network"]);
    expect(pull.gate.state).toBe("pending");

    const runs = [first, ...(await world.settle())];
    expect(runs.map(({ event, code }) => [event.name, code])).toEqual([
      ["issue_comment", 0],
      ["workflow_dispatch", 0],
      ["workflow_dispatch", 0],
    ]);
    expect(appliesOf(runs)).toEqual([
      ["core-apply: applied"],
      ["default-apply: no-changes"],
      ["default-apply: applied"],
    ]);
    expect(written(world)).toEqual(["network", "app"]);
    expect(pull.comment).toMatch(/Applied `app`.* by @mira, approved by @tomas/);
    expect(pull.replies.join("\n")).not.toContain("Refused");
    expect(pull.gate.state).toBe("success");
  },
);
