// The mocks of state backends, driven by hand: the engines run here without planlock.
import { execFile } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { locateTools } from "../../../scripts/tools/locate.js";
import { story } from "../../world/story.js";

const MAIN = `
resource "terraform_data" "a" { input = "é" }
output "secret" {
  value     = { name = terraform_data.a.output }
  sensitive = true
}
`;

/** A folder with that backend. The function it returns runs a command there, and gives its output or "failed: …". */
function laptop(world, backend, env) {
  const cwd = mkdtempSync(join(world.dir, "laptop-"));
  writeFileSync(join(cwd, "main.tf"), backend + MAIN);
  const quiet = {
    ...{ HOME: cwd, CHECKPOINT_DISABLE: "1", AWS_EC2_METADATA_DISABLED: "true" },
    ...{ TF_INPUT: "0", TF_CLI_ARGS: "-no-color", TF_CLI_ARGS_init: "-input=false" },
  };
  const options = { cwd, env: { ...quiet, ...world.outside.env, ...world.stateBackend.env, ...env } };
  return (command) =>
    new Promise((resolve) =>
      execFile(locateTools()[world.engine], command.split(" "), options, (error, stdout, stderr) =>
        resolve(error ? `failed: ${stderr.replace(/[\s│]+/g, " ")}` : stdout),
      ).stdin.end(),
    );
}

async function applies(world, run, name, first = ["init"]) {
  for (const command of [...first, "plan -out=plan", "apply plan"]) expect(await run(command)).not.toMatch(/^failed/);
  expect(world.resources(name)["terraform_data.a"].output.value).toBe("é");
  expect(JSON.parse(await run("state pull")).lineage).toBe(world.state(name).lineage);
  expect(world.stateBackend.lockOf(name)).toBeUndefined();
}

async function keepsRoles(world, block, denied) {
  const as = (role) => laptop(world, block, world.stateBackend.envOf(role));
  const reader = as("reader");
  await reader("init");
  expect(await reader("plan -lock=false")).toContain("No changes");
  // OpenTofu takes a denied lock on GCS for a race, and tries again for ever.
  if (world.engine.startsWith("terraform") || world.stateBackend.type !== "gcs") {
    expect(await reader("plan")).toMatch(/^failed.*Error acquiring the state lock/);
  }
  expect(await as("stranger")("init")).toMatch(denied);
}

for (const engine of ["terraform", "terraform-oldest", "tofu", "tofu-oldest"]) {
  story(`${engine} keeps states in the mock of GCS`, { engine, backend: "gcs" }, async (world) => {
    const reader = laptop(world, world.backend("app"), world.stateBackend.envOf("reader"));
    expect(await reader("init")).toMatch(/^failed.*storage\.objects\.create/);

    const run = laptop(world, world.backend("app"));
    await applies(world, run, "app");
    await applies(world, run, "app/prod.tfstate", ["workspace new prod"]);

    expect(await run("workspace list")).toMatch(/default\s+\* prod/);
    expect(world.stateBackend.objects).toEqual(["app/default.tfstate", "app/prod.tfstate"]);
    await keepsRoles(world, world.backend("app"), /^failed.*403/);
  });

  story(`${engine} keeps states in the mock of HCP Terraform`, { engine, backend: "hcp" }, async (world) => {
    const hcp = world.stateBackend;
    for (const name of ["web-dev", "web-prod"]) hcp.addWorkspace(name, { tags: ["web"] });
    for (const name of ["chosen", "db-dev", "db-prod"]) hcp.addWorkspace(name);
    hcp.addWorkspace("far", { executionMode: "remote" });
    const by = (settings, env) => laptop(world, world.backend("", settings), env);

    const named = laptop(world, world.backend("app"));
    await applies(world, named, "app");
    expect(JSON.parse(await named("output -json secret"))).toEqual({ name: "é" });
    await keepsRoles(world, world.backend("app"), /^failed.*not found/);
    await applies(world, by({ workspaces: undefined }, { TF_WORKSPACE: "chosen" }), "chosen");
    await applies(world, laptop(world, world.backend("old", { type: "remote" })), "old");
    await applies(world, by({ type: "remote", workspaces: { prefix: "db-" } }, { TF_WORKSPACE: "prod" }), "db-prod");

    const tags = { workspaces: { tags: ["web"] } };
    const tagged = by(tags, { TF_WORKSPACE: "web-prod" });
    await applies(world, tagged, "web-prod");
    expect((await tagged("workspace list")).match(/\w+-\w+/g)).toEqual(["web-dev", "web-prod"]);
    expect(await by(tags)("init")).toMatch(/^failed.*workspace "default" does not exist/);

    const far = laptop(world, world.backend("far"));
    await far("init");
    expect(await far("plan")).toMatch(/^failed.*starts no run/);
    expect(hcp.runAttempts).toEqual(["far"]);
  });
}

for (const engine of ["terraform", "tofu"]) {
  story(`${engine} meets the roles in moto`, { engine, backend: "s3", needs: [engine, "moto"] }, async (world) => {
    await applies(world, laptop(world, world.backend("app")), "app");
    await keepsRoles(world, world.backend("app"), /^failed.*403/);
  });
}
