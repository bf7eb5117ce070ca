import { story } from "../../world/story.js";
import { LOCK_ONLY, open, sweep, woken } from "./events.js";
import { shownLocks } from "./shown-locks.js";
import { adding, stacks } from "./stacks.js";

const HOUR = 3_600_000;
const files = stacks(["app"], { locks: { idle_timeout: "1d" } });

story("the sweep warns an idle holder, requeues it, and makes up for lost events", { files }, async (world) => {
  const idle = await open(world, { files: adding("first", "app") });
  const waiter = await open(world, { author: "tomas", files: adding("second", "app") }, LOCK_ONLY);

  world.advance(25 * HOUR);
  await sweep(world);
  expect(idle.replies).toEqual([
    expect.stringContaining("is wanted"),
    expect.stringMatching(/Others are waiting.*before \d{4}-\d\d-\d\d \d\d:\d\d UTC/),
  ]);
  expect(shownLocks(world)).toEqual(["#1 holds the lock on app"]);

  world.advance(12 * HOUR);
  await sweep(world);
  expect(idle.replies.at(-1)).toContain("its lock went to the next in line");
  expect(idle.gate.description).toMatch(/#2 holds app.*number 1/);
  expect(shownLocks(world)).toEqual(["#2 holds the lock on app"]);
  expect(woken(world)).toEqual([waiter.number]);

  // That wake-up is lost. The new holder was waiting, not idle, so it gets no warning.
  await sweep(world);
  expect(woken(world)).toEqual([waiter.number]);
  expect(waiter.replies).toEqual([expect.stringContaining("The wait is over")]);

  // So are the events of this merge, which nothing applied.
  waiter.merge();
  await sweep(world);
  expect(shownLocks(world)).toEqual(["#1 holds the lock on app"]);
  expect(woken(world)).toEqual([idle.number]);
  expect(waiter.comment).toContain("Merged without applying `app`");
  expect(world.issues).toMatchObject([
    { state: "open", title: "#2 was merged without being applied", body: expect.stringContaining("- `app`") },
  ]);
});
