// The kinds of change other than a pull request's own, while a stack's key changes.
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker } from "../monorepo/marker.js";
import { stackTable } from "../monorepo/stack-table.js";
import { approveAndApply, command, runNewest } from "../monorepo/turns.js";
import { contentsOf, SANDBOXED } from "../sandbox/workspaces.js";
import { acrossUpgrade } from "../upgrade/across.js";
import { CONFIG, lockedStacks, pointing, seedServer, serverIn, SMOKE_TEST, stackIn, without } from "./stacks.js";

acrossUpgrade(
  "a dirty lock of the released version is adopted by a pull request that moves its stack",
  { files: stackIn("app") },
  async (world, upgrade) => {
    world.defaults.env.TF_HTTP_ADDRESS = world.stateBackend.address("app");
    seedServer(world, "app");
    const closed = world.openPull({ files: stackIn("app", "second") });
    await runNewest(world);
    await approveAndApply(world, closed);

    upgrade();
    closed.close();
    await runNewest(world);
    const pull = world.openPull({ files: { ...without("app"), ...stackIn("new") } });
    await runNewest(world);
    expect(pull.comment).toContain("planlock adopt app");
    await command(world, pull, "adopt app");
    await runNewest(world, "workflow_dispatch");
    expect(stackTable(pull)).toEqual({ new: "Saved" });
    await approveAndApply(world, pull);
    pull.merge();
    await runNewest(world);
    expect([serverIn(world, "app"), lockedStacks(world)]).toEqual(["live", []]);
  },
);

story(
  "a drift check does not mistake for drift what was applied under another key",
  { files: (world) => ({ ...stackIn("app"), "app/backend.tf": world.backend("app") }) },
  async (world) => {
    seedServer(world, "app");
    const pull = world.openPull({ files: { "app/main.tf": marker("server", '"second"') } });
    await runNewest(world);
    await approveAndApply(world, pull);
    world.push("main", { [CONFIG]: SMOKE_TEST });
    world.schedule();
    const run = await world.last({ action: "drift-check" });
    expect(run.summary).toContain("Not checked, because of an apply: `app`");
    expect(world.issues.filter(({ title }) => title.includes("app"))).toEqual([]);
  },
);

story("a sandbox's copy is updated, not destroyed, when its stack gains steps", SANDBOXED, async (world) => {
  const pull = world.openPull({ files: { "app/cache.tf": marker("cache") } });
  await command(world, pull, "sandbox app");
  pull.push({ [CONFIG]: world.file(CONFIG) + SMOKE_TEST, "app/cache.tf": marker("cache", '"second"') });
  expect((await command(world, pull, "sandbox app")).result).toBe("applied");
  expect(contentsOf(world, "app", "pr-1")).toEqual({ cache: "second", server: "tiny" });
  await command(world, pull, "sandbox --destroy");
  expect(contentsOf(world, "app", "pr-1")).toBeUndefined();
});

const inMode = (mode) => ({
  files: (world) => ({ ...stackIn("app"), [CONFIG]: pointing(world, { app: "app" }, { mode }) }),
});
const moved = (world, mode, text) => ({
  ...{ ...without("app"), ...stackIn("new", text) },
  [CONFIG]: pointing(world, { new: "app" }, { mode }),
});

story(
  "a move that is pushed without a pull request leaves nothing outstanding",
  inMode("after-merge"),
  async (world) => {
    seedServer(world, "app");
    world.push("main", moved(world, "after-merge"));
    expect((await runNewest(world, "push")).code).toBe(0);
    expect([serverIn(world, "app"), world.issues, lockedStacks(world)]).toEqual(["live", [], []]);
  },
);

story("a train applies and merges a move with a change", inMode("train"), async (world) => {
  seedServer(world, "app");
  const pull = world.openPull({ files: moved(world, "train", "second") });
  await runNewest(world);
  pull.approve("tomas");
  await command(world, pull, "queue");
  await world.settle();
  expect([serverIn(world, "app"), world.issues, lockedStacks(world)]).toEqual(["second", [], []]);
  expect(world.file("new/main.tf")).toContain("second");
});
