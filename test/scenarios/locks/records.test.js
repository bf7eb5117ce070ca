import { story } from "../../world/story.js";
import { LOCK_ONLY, open, sweep } from "./events.js";
import { adding, stacks } from "./stacks.js";

const files = stacks(["app"], { locks: { store: "issues" } });

story("closing a lock's issue unlocks for a writer, and not for triage", { files, needs: [] }, async (world) => {
  const pull = await open(world, { files: adding("first", "app") }, LOCK_ONLY);
  const [record] = world.issues;

  record.close("tri");
  await sweep(world);
  expect(record.state).toBe("open");
  expect(record.replies).toEqual([expect.stringContaining("Still locked. `tri` lacks the write role")]);
  expect(pull.comment).toContain("holds the lock on `app`");

  record.close("tomas");
  await sweep(world);
  expect(world.issues).toMatchObject([{ state: "closed", labels: [] }]);
  expect(pull.comment).not.toContain("holds the lock");
  expect(world.ledger().locks).toEqual({});
  expect(world.ledgerLog().join("")).toContain('"event":"unlocked","by":"tomas"');
});
