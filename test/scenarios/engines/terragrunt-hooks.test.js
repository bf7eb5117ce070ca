// A unit's hooks build files and sign in, before each command and on each runner anew.
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker, markersIn } from "../monorepo/marker.js";
import { parent, unitWith } from "../monorepo/units.js";
import { apply, approvedPull } from "../spine/app.js";
import { withCloud } from "../volatile/cluster.js";

const before = (script) => `before_hook "prepare" {
  commands = ["plan", "apply"]
  execute  = ["sh", "-c", "${script}"]
}`;

const LIVE = { needs: ["tofu", "terragrunt"], files: (world) => ({ "live/root.hcl": parent(world) }) };

story("code may read a file that a hook builds, and its errors still fail the plan", LIVE, async (world) => {
  const pull = await approvedPull(world, {
    "modules/app/main.tf": marker("app", 'trimspace(file("built.txt"))'),
    "live/app/terragrunt.hcl": unitWith("app", before("echo built > built.txt")),
  });
  expect((await apply(world, pull)).result).toBe("applied");
  expect(markersIn(world, "app")).toEqual({ "terraform_data.app": "built" });

  pull.push({ "modules/app/more.tf": marker("more", "var.undeclared") });
  expect((await world.last()).result).toBe("plan-failed");
  expect(pull.comment).toContain("undeclared input variable");
});

// `region` stands for a setting such as the Kubernetes provider's `config_path`.
const signingInWith = (path) => `provider "cloud" {
  region = "${path}"
}

resource "cloud_server" "web" {
  name = "web"
}
`;

story(
  "a sign-in file that a hook writes for a provider is the apply's own, wherever it is",
  LIVE,
  withCloud(async (world, cloud) => {
    const home = mkdtempSync("/dev/shm/planlock-");
    try {
      const files = Object.entries({ temp: world.dir, home }).flatMap(([name, folder]) => {
        const path = join(folder, "kubeconfig");
        return [
          [`modules/${name}/main.tf`, signingInWith(path)],
          [`live/${name}/terragrunt.hcl`, unitWith(name, before(`echo $GITHUB_RUN_ID > ${path}`))],
        ];
      });
      const pull = await approvedPull(world, Object.fromEntries(files));
      expect((await apply(world, pull)).result).toBe("applied");
      expect(Object.keys(cloud.servers)).toHaveLength(2);
    } finally {
      rmSync(home, { recursive: true });
    }
  }),
);
