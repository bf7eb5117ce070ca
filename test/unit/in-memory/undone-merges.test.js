// Two merges wait for one run. The first is applied by itself, unless the second may take back a part of its plan.
import { expect } from "@jest/globals";
import { resource } from "../../simulator/team/code.js";
import { approved, extra, landed, serverStack } from "./steps.js";
import { config, server, stack, story } from "./story.js";

const other = { "app/b.tf": resource("b", '"2"') };
const afterMerge = config({ mode: "after-merge" });

async function mergeBoth(world, first, second) {
  const pulls = [await approved(world, first), await approved(world, second)];
  for (const pull of pulls) pull.merge("mira");
  await world.settle();
}

for (const [when, isApplied] of [
  ["has never applied", false],
  ["has applied before", true],
])
  story(
    `pushed code that the second removes, in a stack that planlock ${when}`,
    { files: stack("app") },
    async (world) => {
      if (isApplied) await landed(world, { "app/c.tf": resource("c", '"3"') }, "apply");
      for (const edits of [server("app", "small"), afterMerge]) {
        world.push(edits);
        await world.settle();
      }
      await mergeBoth(world, extra("app"), { ...other, "app/server.tf": null });
      expect(world.serverIn("app")).toBeUndefined();
    },
  );

story("an object that the second brings back is not destroyed", { files: stack("net") }, async (world) => {
  await landed(world, serverStack("app"), "apply");
  const objects = [...world.cloud.objects.keys()];
  for (const edits of [{ "app/server.tf": null }, afterMerge]) {
    world.push(edits);
    await world.settle();
  }
  await mergeBoth(world, extra("app"), { ...other, ...server("app", "small") });
  expect([...world.cloud.objects.keys()]).toEqual(expect.arrayContaining(objects));
});

story("an applied file that the second edits holds nothing back", { files: afterMerge }, async (world) => {
  await landed(world, serverStack("app"));
  const [first, unapproved] = [await approved(world, extra("app")), world.openPull(server("app", "large"))];
  await world.settle();
  for (const pull of [first, unapproved]) pull.merge("mira");
  await world.settle();
  expect(world.cloud.live("app")).toEqual({ "terraform_data.a": "1", "terraform_data.server": "small" });
});
