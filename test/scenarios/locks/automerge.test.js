import { story } from "../../world/story.js";
import { approveAndApply, LOCK_ONLY, open, woken } from "./events.js";
import { shownLocks } from "./shown-locks.js";
import { adding, stacks } from "./stacks.js";

const files = stacks(["app"], { automerge: { enabled: true, method: "squash" } });
const settings = { requiredStatuses: ["planlock/gate"], mergeMethods: ["squash"] };

story("automerge merges on a green gate, and hands over in the same job", { files, settings }, async (world) => {
  const pull = await open(world, { files: adding("first", "app") });
  const waiter = await open(world, { author: "tomas", files: adding("second", "app") }, LOCK_ONLY);
  expect(pull.state).toBe("open");

  expect((await approveAndApply(world, pull)).result).toBe("applied");
  expect(pull.state).toBe("merged");
  expect(world.file("app/first.tf")).toContain("first");
  expect(shownLocks(world)).toEqual(["#2 holds the lock on app"]);
  expect(woken(world)).toEqual([waiter.number]);
  expect(world.issues).toEqual([]);
});
