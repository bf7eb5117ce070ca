// The main story is also played on OpenTofu by ../stories.test.js, and on Node 20 by example-workflow.test.js.
import { expect } from "@jest/globals";
import { Stage } from "../../../scripts/demo/stage.js";
import { files, play } from "../../../scripts/stories/main.js";
import { story } from "../../world/story.js";

story(
  "the main story passes on Terraform, Node 24, and S3 with use_lockfile",
  {
    files,
    engine: "terraform",
    node: 24,
    backend: "s3",
    on: { push: { branches: [] } },
    needs: ["terraform", "node24", "moto"],
  },
  async (world) => {
    await play(world, new Stage(world));
    expect(world.runs[0].log).toContain("Terraform will perform the following actions");
    // The apply takes the backend's lock, and the plan does not.
    expect(world.stateBackend.timesLocked("app")).toBe(1);
    expect(world.stateBackend.lockOf("app")).toBeUndefined();
  },
);
