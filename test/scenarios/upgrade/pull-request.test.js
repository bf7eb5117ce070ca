import { expect } from "@jest/globals";
import { command, merge, open, openAndApply, runNewest, woken } from "../locks/events.js";
import { shownLocks } from "../locks/shown-locks.js";
import { adding, objectsIn, stacks } from "../locks/stacks.js";
import { markersIn } from "../monorepo/marker.js";
import { app, AS_BEFORE } from "../rollback/app.js";
import { acrossUpgrade, applyIn } from "./across.js";

acrossUpgrade(
  "an approved plan is applied and merged, and the waiter gets its turn",
  { files: stacks(["app"]) },
  async (world, upgrade) => {
    const holder = await open(world, { files: adding("first", "app") });
    const waiter = await open(world, { author: "ines", files: adding("second", "app") });
    for (const pull of [holder, waiter]) pull.approve("tomas");

    upgrade();
    expect((await command(world, holder, "mira", "planlock apply")).result).toBe("applied");
    expect(holder.comment).toContain("approved by @tomas");
    expect(holder.gate.state).toBe("success");
    expect(waiter.gate.description).toMatch(/#1 holds app.*number 1/);
    expect(world.deployments).toHaveLength(1);
    expect(shownLocks(world)).toEqual(["#1 holds the lock on app"]);

    await merge(world, holder);
    expect(shownLocks(world)).toEqual(["#2 holds the lock on app"]);
    expect(woken(world)).toEqual([waiter.number]);

    // Its plan is the one that was approved while it waited.
    await runNewest(world);
    expect((await command(world, waiter, "ines", "planlock apply")).result).toBe("applied");
    expect(waiter.comment).toContain("approved by @tomas");
    expect(objectsIn(world, "app")).toEqual(["first", "second"]);
    expect(world.issues).toEqual([]);
  },
);

acrossUpgrade("a rollback that waits for its approval is applied by the same id", app(), async (world, upgrade) => {
  const pull = await openAndApply(world, { files: { "app/database.tf": null } });
  expect((await command(world, pull, "mira", "planlock rollback")).result).toBe("planned");
  const approval = applyIn(pull.replies.at(-1));

  upgrade();
  expect((await command(world, pull, "mira", approval)).result).toBe("refused");
  expect(pull.replies.at(-1)).toContain("`mira`");
  expect(shownLocks(world)).toEqual(["#1 holds the lock on app"]);

  expect((await command(world, pull, "tomas", approval)).result).toBe("rolled-back");
  expect(markersIn(world, "app")).toEqual(AS_BEFORE);
  expect(pull.replies.filter((text) => text.includes("### Rolled back"))).toHaveLength(1);
  expect(pull.gate.state).not.toBe("success");
  expect([shownLocks(world), world.issues]).toEqual([[], []]);
});
