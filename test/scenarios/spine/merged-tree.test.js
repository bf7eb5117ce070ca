import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { unzip } from "../../fake-github/model/artifact.js";
import { story } from "../../world/story.js";
import { addresses, apply, approvedPull, change, files, resource } from "./app.js";

story("the plan is of the head merged into the base's tip, although the event is older", { files }, async (world) => {
  const pull = world.openPull({ files: change });
  const [opened] = world.events;
  world.push("main", { "app/queue.tf": resource("queue") });
  world.push("main", { "app/queue.tf": resource("queue", "newest") });
  world.seed("app", { queue: { input: "newest" } });
  await world.run(opened);

  // The head alone would destroy the queue, and the base's older commit would update it.
  expect(pull.comment).toContain("### Plan: 1 to add\n");
  pull.approve("tomas");
  await apply(world, pull);
  expect(addresses(world)).toEqual(["terraform_data.cache", "terraform_data.queue"]);
});

const deployment = (target) => `data "archive_file" "handler" {
  type        = "zip"
  source_dir  = "\${path.module}/src"
  output_path = "\${path.module}/build/handler.zip"
}

resource "local_file" "deployed" {
  source   = data.archive_file.handler.output_path
  filename = "${target}"
}
`;

story(
  "a file that the plan generated is there when another runner applies",
  { files, needs: ["tofu", "providers"] },
  async (world) => {
    const target = join(world.dir, "deployed.zip");
    const pull = await approvedPull(world, {
      ".gitignore": "build/\n",
      "app/main.tf": deployment(target),
      "app/src/handler.py": "print('hello')\n",
    });
    const run = await apply(world, pull);

    expect(run.result).toBe("applied");
    expect(run.workspace).not.toBe(world.runs[0].workspace);
    expect(String(unzip(readFileSync(target))["handler.py"])).toBe("print('hello')\n");
  },
);
