import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker } from "../monorepo/marker.js";
import { cancelWhileApplying, SLOW_WHEN_ASKED } from "../spine/cancelling.js";
import { pageOf, SANDBOXED } from "./workspaces.js";

const files = (world) => {
  const { ".github/planlock.yml": config, ...rest } = SANDBOXED.files(world);
  return { ...rest, ".github/planlock.yml": config + SLOW_WHEN_ASKED };
};

story("a cancelled sandbox is interrupted", { ...SANDBOXED, files }, async (world) => {
  const pull = world.openPull({ files: { "app/cache.tf": marker("cache") } });
  expect((await cancelWhileApplying(world, pull, "planlock sandbox")).result).toBe("interrupted");
  expect(pageOf(pull)).toContain("could not be brought up to date");
});
