import { story } from "../../world/story.js";
import { approvedPull, files } from "../spine/app.js";

const options = {
  files: (world) => ({ ...files(world), ".github/planlock.yml": "mode: train\n" }),
  settings: { mergeMethods: ["squash"], requiredStatuses: ["planlock/gate", "ci"] },
};

story("what GitHub would not let the train merge is not queued", options, async (world) => {
  const pull = await approvedPull(world);
  pull.say("mira", "planlock queue");

  const { result, summary } = await world.last();

  expect(result).toBe("refused");
  expect(summary).toContain("merges by `merge`, which this repository does not allow");
  expect(summary).toContain("requires `ci`, which has not passed");
  expect(world.events).toEqual([]);
});
