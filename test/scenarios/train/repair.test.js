import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { command, lockRecords, objectsIn, planned, resource, runTrain, seat, station } from "./station.js";

story("a pull request that adopts a stopped train's stack applies by itself", station(), async (world) => {
  const [rider, repair] = await planned(world, { "app/a.tf": resource("a") }, { "app/b.tf": resource("b") });
  seat(world, rider);
  // The rule changes during the apply, after the train has asked.
  world.faults.intercept("state/write", ({ perform }) => ((world.settings.mergeMethods = ["squash"]), perform()));
  await runTrain(world);
  const [issue] = world.issues;

  await command(world, repair, "adopt app");
  await world.settle();
  repair.approve("tomas");
  await command(world, repair, "apply");
  repair.merge("mira", "squash");
  await world.last();
  expect([objectsIn(world), issue.state, lockRecords(world)]).toEqual([["b"], "closed", []]);
  expect(rider.gate.state).toBe("pending");
});
