import { story } from "../../world/story.js";
import { command, lockRecords, planned, resource, seat, station } from "./station.js";

story("a train that a rebuilt ledger has no members for stops with an issue", station(), async (world) => {
  const [pull] = await planned(world, { "app/main.tf": resource("first") });
  seat(world, pull);
  world.dispatch({ command: "apply" });
  await world.last({ killAt: { write: 1, when: "before", match: "pulls/merge" } });
  world.deleteLedger();

  await command(world, pull, "rebuild --reason deleted by a mirror", "maya");
  expect((await world.last()).result).toBe("outstanding");
  const [issue] = world.issues;
  expect(issue).toMatchObject({ state: "open", title: "The train into main has stopped" });

  pull.merge("maya", "merge", { bypass: true });
  await command(world, issue, "plan");
  expect([issue.state, lockRecords(world)]).toEqual(["closed", []]);
});
