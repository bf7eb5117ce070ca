import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { approveAndApply, runNewest } from "./turns.js";

const ROOTS = Array.from({ length: 10 }, (_, index) => `service-${index}`);

story(
  "ten roots that share a provider and a plugin cache initialise cleanly",
  {
    needs: ["tofu", "providers"],
    files: (world) => Object.fromEntries(ROOTS.map((name) => [`${name}/backend.tf`, world.backend(name)])),
  },
  async (world) => {
    const emptyCache = (name) => {
      world.defaults.env.TF_PLUGIN_CACHE_DIR = join(world.dir, name);
      mkdirSync(join(world.dir, name));
    };
    const files = Object.fromEntries(ROOTS.map((name) => [`${name}/main.tf`, 'resource "null_resource" "a" {}\n']));
    const pull = world.openPull({ files });
    emptyCache("plan-cache");
    expect((await runNewest(world)).result).toBe("planned");
    expect(readdirSync(join(world.dir, "plan-cache/registry.opentofu.org/hashicorp"))).toEqual(["null"]);

    emptyCache("apply-cache");
    await approveAndApply(world, pull);
    expect(ROOTS.filter((name) => "null_resource.a" in world.resources(name))).toEqual(ROOTS);
    expect(pull.gate.state).toBe("success");
  },
);
