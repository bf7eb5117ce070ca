// Members of one train whose changes git can merge, although they undo each other.
import { expect } from "@jest/globals";
import { approved, extra, serverStack, without } from "./steps.js";
import { config, stack, story } from "./story.js";

story(
  "a train does not merge an addition to a stack that another member abandons",
  { files: { ...serverStack("app"), ...stack("net"), ...config({ mode: "train" }) } },
  async (world) => {
    const adding = await approved(world, extra("app"));
    const deleting = await approved(world, { ...without(serverStack("app")), ...extra("net") });
    await world.command(deleting, "maya", "abandon app --reason unused");
    deleting.approve("rana");
    await world.command(adding, "maya", "freeze --reason gathering");
    for (const pull of [adding, deleting]) await world.command(pull, "mira", "queue");
    await world.command(adding, "maya", "unfreeze");
    expect(adding.state).toBe("merged");
    expect(world.cloud.live("app")).toHaveProperty(["terraform_data.a"]);
  },
);
