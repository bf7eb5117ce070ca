// Ordinary inputs, on the oldest tools that planlock supports and on the newest.
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";

const CONFIGURATION = `dirs:
  network:
    workspaces:
      prod: { var_files: [prod.tfvars] }
`;

const SETTINGS = `variable "values" {
  type = map(string)
}

resource "terraform_data" "settings" {
  input = var.values
}

output "values" {
  value = var.values
}
`;

const NETWORK = `
variable "size" {}
variable "region" {}

module "settings" {
  source = "../modules/settings"
  values = { size = var.size, region = var.region, workspace = terraform.workspace }
}
`;

const parent = (world) => `generate "backend" {
  path      = "backend.tf"
  if_exists = "overwrite"
  contents  = <<EOF
${world.backend("live/${path_relative_to_include()}")}EOF
}
`;

const unit = (rest) => `include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules/settings"
}

${rest}`;

const VPC = unit('inputs = {\n  values = { id = "vpc-1" }\n}\n');
const APP = unit(`dependency "vpc" {
  config_path  = "../vpc"
  mock_outputs = { values = { id = "vpc-mock" } }
}

inputs = {
  values = { vpc = dependency.vpc.outputs.values.id, replicas = 3 }
}
`);

const files = (world) => ({
  ".github/planlock.yml": CONFIGURATION,
  "modules/settings/main.tf": SETTINGS,
  "live/root.hcl": parent(world),
});

const change = (world) => ({
  "network/main.tf": world.backend("network") + NETWORK,
  "network/terraform.tfvars": 'size   = "small"\nregion = "eu"\n',
  "network/prod.tfvars": 'size = "large"\n',
  "live/vpc/terragrunt.hcl": VPC,
  "live/app/terragrunt.hcl": APP,
});

async function tell(world, version) {
  const settingsIn = (name) => Object.values(world.resources(name)).map(({ output }) => output.value);
  const pull = world.openPull({ files: change });
  await world.last();

  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  expect((await world.last()).result).toBe("applied");
  expect(settingsIn("network/prod.tfstate")).toEqual([{ size: "large", region: "eu", workspace: "prod" }]);
  expect(settingsIn("network")).toEqual([]);
  expect(settingsIn("live/vpc")).toEqual([{ id: "vpc-1" }]);
  expect(settingsIn("live/app")).toEqual([{ vpc: "vpc-1", replicas: "3" }]);
  expect(pull.gate.state).toBe("success");
  for (const name of ["network/prod.tfstate", "live/app"]) expect(world.state(name).terraform_version).toMatch(version);
}

for (const [engine, oldest, version] of [
  ["terraform", true, /^1\.5\.7$/],
  ["tofu", true, /^1\.9\./],
  ["terraform", false, /^1\.\d\d\./],
  ["tofu", false, /^1\.\d\d\./],
]) {
  const needs = [engine, "terragrunt"].map((name) => (oldest ? `${name}-oldest` : name));
  story(
    `ordinary inputs are applied by the ${oldest ? "oldest" : "newest"} ${engine} and Terragrunt`,
    // The http backend has no workspaces.
    { files, engine, oldest, needs, backend: "gcs" },
    (world) => tell(world, version),
  );
}
