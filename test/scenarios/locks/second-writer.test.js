import { story } from "../../world/story.js";
import { approveAndApply, merge, open, woken } from "./events.js";
import { shownLocks } from "./shown-locks.js";
import { adding, objectsIn, stacks } from "./stacks.js";

story(
  "with `locks.take: on-apply`, the later of two saved plans never undoes the earlier",
  { files: stacks(["app"], { locks: { take: "on-apply" } }) },
  async (world) => {
    const first = await open(world, { files: adding("first", "app") });
    const second = await open(world, { author: "tomas", files: adding("second", "app") });
    expect(shownLocks(world)).toEqual([]);
    expect(second.comment).toContain("Saved as");

    expect((await approveAndApply(world, first)).result).toBe("applied");
    expect(shownLocks(world)).toEqual(["#1 holds the lock on app"]);
    expect(second.gate).toEqual({ state: "pending", description: expect.not.stringMatching(/^Plan:/) });

    // Its saved plan is approved, and knows nothing of the first object.
    await approveAndApply(world, second);
    expect(objectsIn(world, "app")).toEqual(["first"]);
    expect(shownLocks(world)).toEqual(["#1 holds the lock on app"]);
    expect(second.gate).toEqual({ state: "pending", description: expect.stringMatching(/#1 holds app.*number 1/) });

    await merge(world, first);
    expect(shownLocks(world)).toEqual(["#2 holds the lock on app"]);
    expect(woken(world)).toEqual([second.number]);
  },
);
