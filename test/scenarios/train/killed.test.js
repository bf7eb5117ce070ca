import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { lockRecords, objectsIn, planned, resource, runTrain, seat, station } from "./station.js";

story("a train killed in its apply is reported, and one killed between merges is resumed", station(), async (world) => {
  const pulls = await planned(world, { "app/a.tf": resource("a") }, { "app/b.tf": resource("b") });
  const states = () => pulls.map(({ state }) => state);
  seat(world, ...pulls);
  await runTrain(world, { killAt: { match: "state/write", when: "before" } });

  await runTrain(world);
  const [issue] = world.issues;
  expect(issue.body).toMatch(/interrupted.*`planlock plan`/is);
  expect(pulls.map(({ gate }) => gate.state)).toEqual(["pending", "pending"]);
  expect(lockRecords(world)).toHaveLength(1);

  world.stateBackend.release("app");
  issue.say("mira", "planlock plan");
  await world.last({ killAt: { match: "pulls/merge", when: "after" } });
  expect(states()).toEqual(["merged", "open"]);

  world.schedule();
  await world.last();
  await world.next();
  expect(states()).toEqual(["merged", "merged"]);
  expect([issue.state, objectsIn(world), lockRecords(world)]).toEqual(["closed", ["a", "b"], []]);
});
