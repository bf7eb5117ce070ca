import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { approvedPull, files, resource } from "./app.js";
import { expectRefusedApply } from "./refusal.js";

story("a push that changes the diff needs a new plan and a new approval", { files }, async (world) => {
  const pull = await approvedPull(world);
  pull.push({ "app/main.tf": resource("cache", "huge") });

  // The command overtakes the run of the push.
  const [pushed] = world.events;
  await expectRefusedApply(world, pull, { cause: /plan of `app` is stale/, remedy: /`planlock plan`/ });

  await world.run(pushed);
  expect(pull.comment).toContain('"huge"');
  await expectRefusedApply(world, pull, {
    cause: /`tomas` approved before this diff and plan were shown/,
    remedy: /approve it, then comment `planlock apply`/,
  });
});

story("a base that moved under the stack's inputs makes the plan stale", { files }, async (world) => {
  const pull = await approvedPull(world);
  world.push("main", { "app/queue.tf": resource("queue") });

  await expectRefusedApply(world, pull, { cause: /plan of `app` is stale: .*base branch/, remedy: /`planlock plan`/ });
  expect(pull.comment).toContain("Stale");
});
