import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { command, sweep } from "../locks/events.js";
import { marker } from "../monorepo/marker.js";
import { contentsOf, SANDBOXED } from "./workspaces.js";

const readsNetwork = (world) => `data "terraform_remote_state" "network" {
  backend = "http"
  config = {
    address = "${world.stateBackend.address("network")}"
  }
}

${marker("cache", "data.terraform_remote_state.network.outputs.subnet")}`;

story("a sandbox that can no longer be destroyed is ended by the command on its issue", SANDBOXED, async (world) => {
  world.seed("network", {});
  const setOutputs = (outputs) => world.stateBackend.write("network", { ...world.state("network"), outputs });
  setOutputs({ subnet: { value: "subnet-1", type: "string" } });
  const pull = world.openPull({ files: (world) => ({ "app/cache.tf": readsNetwork(world) }) });
  expect((await command(world, pull, "mira", "planlock sandbox")).result).toBe("applied");

  setOutputs({});
  pull.close();
  await world.settle();
  expect(contentsOf(world, "app", "pr-1")).toHaveProperty("cache");
  const [issue] = world.issues;
  const [, advised] = /by hand[^]*`(planlock unlock [^`]*)WHY`/.exec(issue.body);

  expect((await command(world, issue, "maya", `${advised}it is destroyed`)).result).toBe("released");
  expect(world.issues).toMatchObject([{ state: "closed" }]);
  expect(world.ledger().locks).toEqual({});
  await sweep(world);
  expect(world.events).toEqual([]);
});
