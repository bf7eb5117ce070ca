import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { stateOf } from "../../world/seed.js";
import { story } from "../../world/story.js";
import { command } from "../locks/events.js";
import { marker } from "../monorepo/marker.js";
import { contentsOf, pageOf, SANDBOXED } from "./workspaces.js";

story("a pull request cannot allow itself a sandbox", SANDBOXED, async (world) => {
  const rules = "sandbox: { tag_query: '' }\ndirs:\n  billing: { tags: [playground] }\n";
  const pull = world.openPull({ files: { ".github/planlock.yml": rules, "billing/main.tf": marker("invoices") } });

  expect((await command(world, pull, "mira", "planlock sandbox billing")).result).toBe("refused");
  expect(pull.replies.at(-1)).toMatch(/`billing`[^]*sandbox\.tag_query/);
  expect(contentsOf(world, "billing", "pr-1")).toBeUndefined();
});

const WANDERING = `workflows:
  - tag_query: ""
    plan:
      - { type: init }
      - { type: run, cmd: [sh, -c, "tofu workspace select $\${WANDER_TO:-pr-1}"] }
      - { type: plan }
`;

story("a teardown whose steps select another workspace destroys nothing", SANDBOXED, async (world) => {
  const real = join(world.dir, "states/app/default");
  mkdirSync(real, { recursive: true });
  writeFileSync(join(real, "terraform.tfstate"), JSON.stringify(stateOf({ server: { input: "large" } })));
  const pull = world.openPull({ files: { ".github/planlock.yml": WANDERING, "app/cache.tf": marker("cache") } });
  expect((await command(world, pull, "mira", "planlock sandbox app")).result).toBe("applied");

  const run = await command(world, pull, "mira", "planlock sandbox --destroy", { env: { WANDER_TO: "default" } });
  expect(run).toMatchObject({ code: 1, result: "plan-failed" });
  expect(pageOf(pull)).toContain("its steps selected `default`");
  expect(contentsOf(world, "app", "default")).toEqual({ server: "large" });
  expect(contentsOf(world, "app", "pr-1")).toEqual({ cache: "cache", server: "tiny" });
});

story("a sandbox whose state would go with the checkout is never built", SANDBOXED, async (world) => {
  const backend = world
    .file("app/backend.tf")
    .replace(/ +workspace_dir.*\n/, "")
    .replace(/path +=/, "path =");
  const pull = world.openPull({ files: { "app/backend.tf": backend } });

  expect((await command(world, pull, "mira", "planlock sandbox")).result).toBe("plan-failed");
  expect(pageOf(pull)).toContain("would be lost with this runner");
  expect(world.ledgerLog().join("\n")).not.toContain("claimed");
});

const UNIT = `terraform {
  extra_arguments "elsewhere" {
    commands = ["plan", "apply"]
    env_vars = { TF_WORKSPACE = "prod" }
  }
}
`;

story(
  "a Terragrunt unit that plans in another workspace gets no sandbox",
  { ...SANDBOXED, needs: ["terragrunt"] },
  async (world) => {
    mkdirSync(join(world.dir, "states/app/prod"), { recursive: true });
    writeFileSync(
      join(world.dir, "states/app/prod/terraform.tfstate"),
      JSON.stringify(stateOf({ server: { input: "large" } })),
    );
    const pull = world.openPull({ files: { "app/terragrunt.hcl": UNIT } });

    expect((await command(world, pull, "mira", "planlock sandbox app")).result).toBe("plan-failed");
    expect(pageOf(pull)).toContain("its steps selected `prod`");
    expect(contentsOf(world, "app", "prod")).toEqual({ server: "large" });
  },
);
