import { story } from "../../world/story.js";
import { approveAndApply, LOCK_ONLY, open, sweep, woken } from "./events.js";
import { shownLocks } from "./shown-locks.js";
import { adding, stacks } from "./stacks.js";

const WORKFLOW = ".github/workflows/planlock.yml";
const openIssues = (world) => world.issues.filter(({ state }) => state === "open");
const closeEvent = (world) => world.events.findLast(({ name }) => name === "pull_request");

story("the sweep finds pull requests whose every event was lost", { files: stacks(["app", "db"]) }, async (world) => {
  world.openPull({ files: adding("early", "db") }).merge();
  world.push("main", { [WORKFLOW]: "# planlock is installed.\n" });
  const merged = world.openPull({ files: adding("first", "db") });
  merged.merge();
  const unseen = world.openPull({ files: adding("second", "app") });
  world.openPull({ files: adding("third", "app"), fork: true });

  await sweep(world);
  expect(woken(world)).toEqual([unseen.number]);
  await world.last();
  expect(shownLocks(world)).toEqual([`#${unseen.number} holds the lock on app`]);

  await sweep(world);
  expect(woken(world)).toEqual([]);
  expect(openIssues(world).map(({ title }) => title)).toEqual([`#${merged.number} was merged without being applied`]);
});

const USES = 'module "m" {\n  source = "../modules/m"\n}\n';
const withModule = (world) => ({ ...stacks(["old"])(world), "old/main.tf": USES, ...adding("first", "modules/m") });

story("a merge reports a stack that the merge before it added", { files: withModule }, async (world) => {
  const pull = await open(world, { files: adding("second", "modules/m") }, LOCK_ONLY);
  world.push("main", { ...stacks(["new"])(world), "new/main.tf": USES });
  pull.merge("mira", "rebase");
  await world.run(closeEvent(world));
  expect(openIssues(world)).toMatchObject([{ body: expect.stringContaining("- `new`") }]);
});

story("a dirty stack stays locked until its own branch agrees", { files: stacks(["app"]) }, async (world) => {
  world.push("feature", { "notes.md": "A long-lived branch.\n" });
  const pull = await open(world, { files: adding("first", "app") });
  await approveAndApply(world, pull);
  pull.retarget("feature");
  pull.merge();
  await world.run(closeEvent(world));
  expect(shownLocks(world)).toEqual(["#1 holds the lock on app"]);
  expect(openIssues(world)).toMatchObject([{ title: "#1 left applied changes that its base branch lacks" }]);

  world.push("main", adding("first", "app"));
  await world.last();
  expect([shownLocks(world), openIssues(world)]).toEqual([[], []]);
});
