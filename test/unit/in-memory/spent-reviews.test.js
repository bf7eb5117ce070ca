import { expect } from "@jest/globals";
import { config, server, stack, story } from "./story.js";

const files = { ...stack("app"), ...config({ mode: "train" }) };

story("a member that a train applied and rolled back needs a new approval", { files }, async (world) => {
  const pull = world.openPull(server("app", "small"));
  await world.settle();
  pull.approve("tomas");
  pull.say("mira", "planlock queue");
  // A rule that is added during the apply makes GitHub decline the merge.
  while (!world.serverIn("app")) await world.advance(world.running[0] ?? world.start(world.pending[0]).running[0], 1);
  world.hub.settings.requiredStatuses = ["planlock/gate", "build"];
  await world.settle();
  expect([world.serverIn("app"), pull.state]).toEqual(["small", "open"]);
  await world.command(world.issues[0], "mira", "rollback");
  expect(world.serverIn("app")).toBeUndefined();

  world.hub.settings.requiredStatuses = ["planlock/gate"];
  await world.command(pull, "mira", "plan");
  expect(await world.command(pull, "mira", "queue")).toContain("`tomas` approved before");
  expect(world.serverIn("app")).toBeUndefined();
  pull.approve("tomas");
  await world.command(pull, "mira", "queue");
  expect([world.serverIn("app"), pull.state]).toEqual(["small", "merged"]);
});
