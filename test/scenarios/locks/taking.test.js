import { story } from "../../world/story.js";
import { approveAndApply, open, runNewest } from "./events.js";
import { shownLocks } from "./shown-locks.js";
import { adding, objectsIn, remarkIn, stacks } from "./stacks.js";

const files = stacks(["app", "db"]);

story("a pull request locks once it is ready, and only the stacks that it would change", { files }, async (world) => {
  const pull = await open(world, { draft: true, files: { ...adding("first", "app"), ...remarkIn("db") } });
  expect(pull.comment).toContain("terraform_data.first");
  expect(pull.gate).toEqual({ state: "pending", description: expect.stringContaining("made for a draft") });

  expect((await approveAndApply(world, pull)).result).toBe("refused");
  expect(pull.replies.at(-1)).toContain("This pull request is a draft");
  expect(world.state("app")).toBeUndefined();
  expect(shownLocks(world)).toEqual([]);

  pull.markReady();
  await runNewest(world);
  expect(pull.gate.description).toBe("Plan: 1 to add.");
  expect(shownLocks(world)).toEqual(["#1 holds the lock on app"]);

  pull.push({ "app/first.tf": null });
  expect((await runNewest(world)).result).toBe("no-changes");
  expect(shownLocks(world)).toEqual([]);
  expect(pull.gate.state).toBe("success");

  // An empty plan says nothing about a base that has changed its stack since.
  world.push("main", adding("direct", "db"));
  await runNewest(world);
  expect(pull.gate.state).toBe("pending");
});

story("a bot's pull request locks at apply", { files, people: { "renovate[bot]": "write" } }, async (world) => {
  const pull = await open(world, { author: "renovate[bot]", files: adding("bump", "app") });
  expect(pull.comment).toContain("Saved as");
  expect(shownLocks(world)).toEqual([]);

  pull.approve("maya");
  world.dispatch({ command: "apply", "pull-request": pull.number }, { by: "tomas" });
  expect((await runNewest(world)).result).toBe("applied");
  expect(objectsIn(world, "app")).toEqual(["bump"]);
  expect(shownLocks(world)).toEqual(["#1 holds the lock on app"]);
});
