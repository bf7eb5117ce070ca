import { expect } from "@jest/globals";
import { scene } from "../../world/story.js";
import { approvedPull, files, resource } from "./app.js";
import { expectRefusedApply } from "./refusal.js";

scene("an approved plan", { files }, (world) => approvedPull(world), {
  "is not applied once the base has moved under the stack's inputs and changed the plan": async (world, pull) => {
    world.push("main", { "app/queue.tf": resource("queue") });

    await expectRefusedApply(world, pull, {
      cause: /plan of `app` is not the reviewed one. `terraform_data.queue` will be created/,
      remedy: /needs a new approval/,
    });
    expect(pull.comment).toContain("terraform_data.queue");
  },

  "needs a new approval after a push that changes the diff": async (world, pull) => {
    pull.push({ "app/main.tf": resource("cache", "huge") });
    await world.last();

    expect(pull.comment).toContain('"huge"');
    await expectRefusedApply(world, pull, {
      cause: /`tomas` approved before this diff and plan were shown/,
      remedy: /approve it, then comment `planlock apply`/,
    });
  },
});
