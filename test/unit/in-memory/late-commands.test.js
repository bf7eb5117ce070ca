// A command is for things as they stood when it was given.
import { expect } from "@jest/globals";
import { approved, pushTo, serverStack } from "./steps.js";
import { config, server, story } from "./story.js";

const files = { ...serverStack("app"), ...config({ mode: "train" }) };

story("a slow `unfreeze` does not lift a later freeze", { files }, async (world) => {
  const pull = await approved(world, server("app", "large"));
  await world.command(pull, "maya", "freeze --reason first");
  pull.say("maya", "planlock unfreeze");
  const [slow] = world.pending;
  pull.say("maya", "planlock freeze --reason second");
  await world.finish(world.start(world.pending.at(-1)));
  await world.finish(world.start(slow));
  expect(pull.replies.at(-1)).toContain("second");
  await world.command(pull, "mira", "queue");
  expect(pull.state).toBe("open");
  await world.command(pull, "maya", "unfreeze");
  expect(pull.state).toBe("merged");
});

story("a slow `queue` does not queue a later plan", { files }, async (world) => {
  const pull = await approved(world, server("app", "large"));
  pull.say("mira", "planlock queue");
  const [slow] = world.pending;
  pushTo(world, pull, server("app", "huge"));
  await world.finish(world.start(world.pending.at(-1)));
  pull.approve("tomas");
  await world.finish(world.start(slow));
  await world.settle();
  expect([pull.state, pull.replies.at(-1)]).toEqual(["open", expect.stringContaining("planlock queue")]);
  await world.command(pull, "mira", "queue");
  expect(world.serverIn("app")).toBe("huge");
});
