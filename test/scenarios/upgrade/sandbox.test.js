import { expect } from "@jest/globals";
import { command, runNewest } from "../locks/events.js";
import { shownLocks } from "../locks/shown-locks.js";
import { marker } from "../monorepo/marker.js";
import { contentsOf, SANDBOXED } from "../sandbox/workspaces.js";
import { acrossUpgrade } from "./across.js";

acrossUpgrade("a sandbox is destroyed when its pull request closes", SANDBOXED, async (world, upgrade) => {
  const pull = world.openPull({ files: { "app/cache.tf": marker("cache") } });
  expect((await command(world, pull, "mira", "planlock sandbox")).result).toBe("applied");
  expect(contentsOf(world, "app", "pr-1")).toEqual({ cache: "cache", server: "tiny" });
  expect(shownLocks(world)).toHaveLength(1);

  upgrade();
  pull.close();
  await runNewest(world);
  await world.settle();
  expect(contentsOf(world, "app", "pr-1")).toBeUndefined();
  expect(pull.replies).toEqual([expect.stringMatching(/### The sandbox.*is destroyed/)]);
  expect([shownLocks(world), world.issues]).toEqual([[], []]);
});
