// What an interrupted apply left unknown stays with the state, whatever becomes of its stack.
import { expect } from "@jest/globals";
import { approved, extra, landed, serverStack, settleWith, without } from "./steps.js";
import { config, stack, story } from "./story.js";

const afterMerge = { ...stack("net"), ...config({ mode: "after-merge" }) };

/** Leaves `terraform_data.a` in the cloud and out of the state. */
async function interrupt(world) {
  await landed(world, serverStack("app"));
  (await approved(world, extra("app"))).merge("mira");
  await settleWith(world, "dies in an apply");
  await world.command(world.issues[0], "maya", `unlock-state app ${world.cloud.locks.get("app")} --reason killed`);
}

story("a move does not repeat an interrupted apply", { files: afterMerge }, async (world) => {
  await interrupt(world);
  await landed(world, {
    ...without({ ...serverStack("app"), ...extra("app") }),
    ...serverStack("web", "small", "app"),
    ...extra("web"),
  });
  expect([world.cloud.objects.size, world.issues.length]).toEqual([2, 1]);
});

story("a deletion does not hide an interrupted apply", { files: afterMerge }, async (world) => {
  await interrupt(world);
  (await approved(world, without({ ...serverStack("app"), ...extra("app") }), "destroy app")).merge("mira");
  await world.sweep();
  expect({ isOrphaned: world.cloud.objects.size > 0 && world.issues.length === 0 }).toEqual({ isOrphaned: false });
});
