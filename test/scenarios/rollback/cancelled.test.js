import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { apply, approvedPull } from "../spine/app.js";
import { cancelWhileApplying, SLOW_WHEN_ASKED } from "../spine/cancelling.js";
import { app, LARGER } from "./app.js";

story("a cancelled rollback is interrupted, and keeps the lock", app(SLOW_WHEN_ASKED), async (world) => {
  const pull = await approvedPull(world, LARGER);
  await apply(world, pull);

  expect((await cancelWhileApplying(world, pull, "planlock rollback")).result).toBe("interrupted");
  expect(Object.values(world.ledger().locks)).toMatchObject([{ stack: "app", dirty: expect.anything() }]);
});
