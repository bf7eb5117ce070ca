import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { startCloud } from "../fingerprints/provider/cloud.js";
import { lockRecords, objectsIn, planned, resource, runTrain, seat, station } from "./station.js";

const server = (address) => `resource "cloud_server" "${address}" {\n  name = "taken"\n}\n`;

story(
  "a name clash is rolled back and blamed on the later, and whoever it held back rejoins",
  station(),
  async (world) => {
    const cloud = await startCloud();
    Object.assign(world.defaults.env, cloud.env);
    try {
      const [first, clashing, behindClashing, behindFirst] = await planned(
        world,
        { "app/a.tf": server("a") },
        { "app/b.tf": server("b") },
        { "app/b.tf": resource("c") },
        { "app/a.tf": resource("d") },
      );
      seat(world, first, clashing, behindClashing, behindFirst);
      expect((await runTrain(world)).summary).toBe("The train applied and merged #1.");

      expect(objectsIn(world)).toEqual(["a"]);
      expect(Object.keys(cloud.servers)).toEqual(["home/taken"]);
      expect(first.replies.join()).not.toMatch(/Out of the train/);
      expect(clashing.replies.join()).toMatch(/What no rollback undoes.*taken already exists/s);
      expect(clashing.replies.at(-1)).toMatch(/Out of the train.*was rolled back/s);
      expect(behindClashing.replies).toEqual([expect.stringMatching(/Held back.*conflicts with #2.*app\/b\.tf/s)]);
      expect(behindFirst.replies[0]).toMatch(/Held back.*conflicts with #1.*app\/a\.tf/s);
      expect(behindFirst.replies[1]).toMatch(/Out of the train.*conflicts with `main`/s);

      // Nobody gives another command.
      expect((await world.settle()).map(({ result }) => result)).toEqual(["planned", "applied"]);
      expect(world.pulls.map(({ state }) => state)).toEqual(["merged", "open", "merged", "open"]);
      expect(objectsIn(world)).toEqual(["a", "c"]);
      expect([...world.issues, ...lockRecords(world)]).toEqual([]);
    } finally {
      cloud.close();
    }
  },
);
