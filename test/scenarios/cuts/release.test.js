import { expect } from "@jest/globals";
import { adding, cuts, holders } from "./cut.js";

cuts({
  name: "release",
  sample: {
    "before it wakes the waiter": { match: "actions/create-workflow-dispatch", when: "before", repair: "sweep" },
  },

  async prepare(world) {
    const holder = world.openPull({ files: adding("cache") });
    const waiter = world.openPull({ files: adding("queue") });
    await world.settle();
    holder.approve("tomas");
    holder.say("mira", "planlock apply");
    await world.settle();
    expect(waiter.comment).toContain("### Waiting for the lock");
    holder.merge();
    // The merge's push would finish the release before the repair had its turn.
    world.events.splice(
      world.events.findIndex(({ name }) => name === "push"),
      1,
    );
    return { holder, waiter };
  },

  afterRepair(world, { holder, waiter }) {
    expect(holder.comment).toContain("It holds no lock");
    expect(holders(world)).toEqual(["#2"]);
    expect(waiter.comment).toMatch(/### Plan: [^]*\| Saved as [^]*"terraform_data" "queue"/);
    expect(waiter.comment).not.toContain("cache");
    expect(waiter.gate).toEqual({ state: "pending", description: expect.stringMatching(/^Plan: /) });
    expect(world.issues).toEqual([]);
    expect(Object.keys(world.resources("app"))).toEqual(["terraform_data.cache"]);
  },
});
