import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { appliesOf, approvedPull, changeTo, splitWorld, written } from "./stacks.js";

const CONFIG = `
mode: after-merge
dirs:
  network: { github_environment: core }
  app: { github_environment: prod, when_modified: { depends_on: "dir:network" } }
`;

story(
  "a merge is applied by one job for each GitHub environment",
  splitWorld(CONFIG, ["network", "app"]),
  async (world) => {
    const pull = await approvedPull(world, changeTo(["network", "app"]));
    pull.merge("mira");
    const first = await world.run(world.events.splice(0).find(({ name }) => name === "push"));
    expect(written(world)).toEqual(["network"]);
    expect(world.issues).toEqual([]);

    const runs = [first, ...(await world.settle({ limit: 3 }))];
    expect(appliesOf(runs)).toEqual([["core-apply: applied"], ["prod-apply: applied"]]);
    expect(runs.map(({ code }) => code)).toEqual([0, 0]);
    expect(written(world)).toEqual(["network", "app"]);
    expect(pull.comment).toContain("Merged, and applied");
    expect([world.issues, world.ledger().locks]).toEqual([[], {}]);
    const shown = world.deployments.filter(({ state }) => state !== "inactive");
    expect(shown.map(({ environment }) => environment)).toEqual(["core", "prod"]);
  },
);
