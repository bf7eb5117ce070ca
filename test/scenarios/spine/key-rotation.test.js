import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { addresses, apply, approvedPull, files } from "./app.js";

const NEW_KEY = "the key after the rotation".replaceAll(" ", "-").repeat(2);
const withKeys = (...keys) => ({ inputs: { "encryption-key": keys.join("\n") } });

story("an approval outlasts a new key, a new plan and the old key's removal", { files }, async (world) => {
  const pull = await approvedPull(world);
  pull.say("mira", "planlock plan");
  expect((await world.last(withKeys(NEW_KEY, world.key))).result).toBe("planned");
  expect((await apply(world, pull, withKeys(NEW_KEY))).result).toBe("applied");
});

story(
  "a merge applies the plan that was approved before the rotation",
  { files: (world) => ({ ...files(world), ".github/planlock.yml": "mode: after-merge\n" }) },
  async (world) => {
    (await approvedPull(world)).merge();
    const push = world.events.find(({ name }) => name === "push");
    expect((await world.run(push, withKeys(NEW_KEY, world.key))).result).toBe("applied");
    expect(addresses(world)).toEqual(["terraform_data.cache"]);
  },
);
