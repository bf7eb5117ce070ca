import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { applies, planned, resource, runTrain, seat, station } from "./station.js";

const config = (world) => `mode: train
dirs:
  app:
    when_modified: { depends_on: "dir:network" }
    environments:
${["test", "live"].map((name) => `      ${name}: { backend_config: ${JSON.stringify(world.stateBackend.settings(name))} }`).join("\n")}
`;

const files = (world) => ({
  ".github/planlock.yml": config(world),
  "app/backend.tf": 'terraform {\n  backend "http" {}\n}\n',
  "network/backend.tf": world.backend("network"),
});

story("a train waits out a freeze, then keeps dependencies and promotion order", station(files), async (world) => {
  const [pull] = await planned(world, { "app/main.tf": resource("app"), "network/main.tf": resource("network") });
  seat(world, pull);
  world.rewriteLedger((ledger) => ({ ...ledger, freeze: { by: "maya", reason: "an incident", at: 0 } }));
  expect((await runTrain(world)).summary).toBe("The train waits for the freeze to end.");
  expect(applies(world)).toEqual([]);

  world.dispatch({ command: "unfreeze --reason it is over" }, { by: "maya" });
  await world.settle();
  // Against the order of the alphabet.
  expect(applies(world)).toEqual(["network", "test", "live"]);
  expect(pull.state).toBe("merged");
});
