import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { unzip } from "../../fake-github/model/artifact.js";
import { scene } from "../../world/story.js";
import { addresses, apply, change, files, resource } from "./app.js";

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

scene(
  "the tree",
  { files, needs: ["tofu", "providers"] },
  async (world) => {
    const target = join(world.dir, "deployed.zip");
    const lambda = {
      ".gitignore": "build/\n",
      "app/lambda.tf": deployment(target),
      "app/src/handler.py": "print('hello')\n",
    };
    const pull = world.openPull({ files: { ...change, ...lambda } });
    const [opened] = world.events;
    world.push("main", { "app/queue.tf": resource("queue") });
    world.push("main", { "app/queue.tf": resource("queue", "newest") });
    world.seed("app", { queue: { input: "newest" } });
    await world.run(opened);
    const shown = pull.comment;

    pull.approve("tomas");
    expect((await apply(world, pull)).result).toBe("applied");
    return { shown, target };
  },
  {
    "is the head merged into the base's tip, although the event is older": (world, { shown }) => {
      // The head alone would destroy the queue, and the base's older commit would update it.
      expect(shown).toContain("### Plan: 2 to add\n");
      expect(addresses(world)).toEqual(expect.arrayContaining(["terraform_data.cache", "terraform_data.queue"]));
    },

    "has the files that the plan generated when another runner applies": ({ runs: [plan, applied] }, { target }) => {
      expect(applied.workspace).not.toBe(plan.workspace);
      expect(String(unzip(readFileSync(target))["handler.py"])).toBe("print('hello')\n");
    },
  },
);
