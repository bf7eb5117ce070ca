// The plain queue, with its positions, warning and hand-overs, is played by the `queue` story.
// A wait cycle needs a dirty holder, so it is in dirty.test.js.
import { story } from "../../world/story.js";
import { command, LOCK_ONLY, open, runNewest, woken } from "./events.js";
import { laptop } from "../../world/laptop.js";
import { shownLocks } from "./shown-locks.js";
import { adding, stacks } from "./stacks.js";

const files = stacks(["app", "db"]);

story("a wide pull request gets all its stacks or none, and is not overtaken", { files, needs: [] }, async (world) => {
  const holder = await open(world, { files: adding("first", "app") }, LOCK_ONLY);
  const wide = await open(world, { author: "tomas", files: adding("wide", "app", "db") }, LOCK_ONLY);
  const narrow = await open(world, { author: "ines", files: adding("narrow", "db") }, LOCK_ONLY);
  expect(shownLocks(world)).toEqual(["#1 holds the lock on app"]);
  expect(wide.gate).toEqual({ state: "pending", description: expect.stringMatching(/#1 holds app.*number 1/) });
  expect(narrow.comment).toContain("number 2 in the queue, behind #2");

  const { planlock } = await laptop(world);
  expect((await planlock(["status"])).stdout.trim().split("\n")).toEqual([
    expect.stringMatching(/^#1 holds `app` since .*: nothing applied\.$/),
    expect.stringMatching(/^#2 waits for `app` and `db` since .*: number 1, behind #1\.$/),
    expect.stringMatching(/^#3 waits for `db` since .*: number 2, behind #2\.$/),
    ...["", "Stacks:", "  `app` has no recorded apply", "  `db` has no recorded apply"],
  ]);
  expect(JSON.parse((await planlock(["status", "--json"])).stdout)).toMatchObject({
    freeze: null,
    locks: [{ stack: "app", pull: 1, dirty: false, applying: false }],
    queue: [
      { pull: 2, stacks: ["app", "db"], position: 1 },
      { pull: 3, stacks: ["db"], position: 2 },
    ],
  });

  // The close event is lost. The next contender notices, and the turn still goes to the earlier waiter.
  holder.close();
  const late = await open(world, { files: adding("late", "app") }, LOCK_ONLY);
  expect(shownLocks(world)).toEqual(["#2 holds the lock on app, db"]);
  expect(woken(world)).toEqual([wide.number]);
  expect(holder.comment).toContain("Closed. It holds no lock");
  expect(narrow.gate.description).toMatch(/#2 holds db.*number 1/);
  expect(late.gate.description).toMatch(/#2 holds app.*number 1/);

  expect((await command(world, wide, "tomas", "planlock unlock db")).result).toBe("released");
  expect(shownLocks(world)).toEqual(["#2 holds the lock on app", "#3 holds the lock on db"]);
  expect(woken(world)).toEqual([narrow.number]);
});

story(
  "of two pull requests that ask for the same stacks at once, one gets both",
  { files, needs: [] },
  async (world) => {
    const slow = world.openPull({ files: adding("slow", "app", "db") });
    const push = world.faults.pause("git/push");
    const slowRun = runNewest(world, LOCK_ONLY);
    await push.reached;
    await open(world, { author: "tomas", files: adding("quick", "db", "app") }, LOCK_ONLY);
    push.resume();

    expect((await slowRun).result).toBe("waiting");
    expect(slow.gate.description).toMatch(/#2 holds app and db.*number 1/);
    expect(shownLocks(world)).toEqual(["#2 holds the lock on app, db"]);
  },
);
