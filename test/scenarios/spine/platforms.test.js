import { expect } from "@jest/globals";
import { Stage } from "../../../scripts/demo/stage.js";
import { files, play } from "../../../scripts/stories/main.js";
import { story } from "../../world/story.js";

story(
  "the main story passes on Terraform and Node 24",
  { files, engine: "terraform", node: 24, needs: ["terraform", "node24"] },
  async (world) => {
    await play(world, new Stage(world));
    expect(world.runs[0].log).toContain("Terraform will perform the following actions");
  },
);

story(
  "the main story passes on S3 with use_lockfile, and Node 20",
  { files, backend: "s3", node: 20, needs: ["tofu", "moto", "node20"] },
  async (world) => {
    await play(world, new Stage(world));
    // The apply takes the backend's lock, and the plan does not.
    expect(world.stateBackend.timesLocked("app")).toBe(1);
    expect(world.stateBackend.lockOf("app")).toBeUndefined();
  },
);
