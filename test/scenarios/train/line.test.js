import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { applies, command, planned, resource, runTrain, seat, station } from "./station.js";

story("only an approved pull request gets in line, and leaving or a push takes it out", station(), async (world) => {
  const [pull] = await planned(world, { "app/b.tf": resource("b") });
  expect((await command(world, pull, "queue")).result).toBe("refused");
  expect(pull.replies.at(-1)).toMatch(/approval/);

  seat(world, pull);
  expect((await command(world, pull, "queue --leave")).summary).toBe("#1 has left the line.");
  expect(world.ledger().changes["#1"].trainEntry).toBeUndefined();

  seat(world, pull);
  // The train comes before the run for this push, so it has to notice by itself.
  pull.push({ "app/b.tf": resource("b", '"unreviewed"') });
  expect((await runTrain(world)).summary).toBe("No pull request could ride.");
  expect(pull.replies.at(-1)).toMatch(/Out of the train/);
  expect(pull.state).toBe("open");
  expect(applies(world)).toEqual([]);
  expect(world.events).toEqual([]);
});
