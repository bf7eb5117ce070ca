// GitHub's own merge queue.
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { applies, planned, resource, station } from "./station.js";

const region = (name) => `locals {\n  region = "${name}"\n}\n`;

async function verified(world, pull) {
  const group = pull.enqueue();
  await world.last();
  return group.gate;
}

story(
  "after the merge: a group passes if its plan is the union of the reviewed ones",
  station({
    ".github/planlock.yml": "mode: after-merge\n",
    "app/region.tf": region("north"),
    "app/network.tf": resource("network", "local.region"),
  }),
  async (world) => {
    world.seed("app", { network: { input: "north" } });
    const [cache, move, backup] = await planned(
      world,
      { "app/cache.tf": resource("cache") },
      { "app/region.tf": region("south") },
      { "app/backup.tf": resource("backup", "local.region") },
    );
    cache.enqueue();
    expect(await verified(world, move)).toMatchObject({ state: "success" });
    expect(await verified(world, backup)).toEqual({
      state: "failure",
      description: expect.stringMatching(/terraform_data\.backup/),
    });
    expect(applies(world)).toEqual([]);
  },
);

story(
  "before the merge: a group passes if its plan is empty",
  station({ ".github/planlock.yml": "mode: before-merge\n" }),
  async (world) => {
    world.seed("app", { a: { input: "a" } });
    const [pull] = await planned(world, { "app/a.tf": resource("a") });
    expect(await verified(world, pull)).toMatchObject({ state: "success" });

    pull.dequeue();
    world.seed("app", { a: { input: "changed by hand" } });
    expect(await verified(world, pull)).toEqual({
      state: "failure",
      description: expect.stringMatching(/have not been applied/),
    });
    expect(applies(world)).toEqual([]);
  },
);
