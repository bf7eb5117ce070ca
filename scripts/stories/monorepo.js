// With no configuration, one module edit reaches a plain root and the Terragrunt unit that reads its outputs.
export const needs = ["tofu", "terragrunt"];

// No other pull request is open, so the push of the merge has no gate to recompute.
export const options = {
  on: { pull_request: { types: ["opened", "closed"] }, issue_comment: { types: ["created"] } },
};

const addresses = (cidr) => `output "cidr" {\n  value = "${cidr}"\n}\n`;

const NETWORK = `
module "addresses" {
  source = "../modules/addresses"
}

resource "terraform_data" "vpc" {
  input = module.addresses.cidr
}

output "cidr" {
  value = module.addresses.cidr
}
`;

const firewall = (world) => `data "terraform_remote_state" "network" {
  backend = "http"
  config  = { address = "${world.stateBackend.address("network")}" }
}

resource "terraform_data" "allow" {
  input = data.terraform_remote_state.network.outputs.cidr
}
`;

const parent = (world) => `remote_state {
  backend  = "http"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { address = "${world.stateBackend.address("")}\${path_relative_to_include()}" }
}
`;

const UNIT = `include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules/firewall"
}
`;

export const files = (world) => ({
  "modules/addresses/main.tf": addresses("10.0.0.0/16"),
  "modules/firewall/main.tf": firewall(world),
  "network/main.tf": world.backend("network") + NETWORK,
  "live/root.hcl": parent(world),
  "live/firewall/terragrunt.hcl": UNIT,
  "billing/main.tf": `${world.backend("billing")}\nresource "terraform_data" "budget" {}\n`,
});

export async function play(world, stage) {
  world.seed("network", { vpc: { input: "10.0.0.0/16" } });
  const outputs = { cidr: { value: "10.0.0.0/16", type: "string" } };
  world.stateBackend.write("network", { ...world.state("network"), outputs });
  world.seed("firewall", { allow: { input: "10.0.0.0/16" } });
  const range = (name, resource) => world.resources(name)[`terraform_data.${resource}`].input.value;

  stage.step("Mira edits one line of a module. `network` calls it, and the unit `live/firewall` reads `network`.");
  const pull = world.openPull({
    author: "mira",
    title: "Widen the address range",
    files: { "modules/addresses/main.tf": addresses("10.0.0.0/12") },
  });
  await stage.settle();
  stage.expect("the caller has a saved plan", pull.comment, /`network` \|.*Saved/);
  stage.expect("the unit is forecast", pull.comment, /`live\/firewall` \|.*\| Forecast: waits for its upstream/);
  stage.expect(
    "its diff has the new range",
    pull.comment,
    /live\/firewall: 1 to update[^<]*<\/summary>[^<]*-> "10.0.0.0\/12"/,
  );
  stage.expect("billing is left alone", pull.comment.includes("billing"), false);

  stage.step(
    "Tomas approves, and Mira comments `planlock apply`. The unit's real plan is as forecast, so it is applied too.",
  );
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  await stage.settle();
  stage.expect("the network has the new range", range("network", "vpc"), "10.0.0.0/12");
  stage.expect("the firewall has the new range", range("firewall", "allow"), "10.0.0.0/12");
  stage.expect("the gate is open", pull.gate.state, "success");

  stage.step("Mira merges.");
  pull.merge("mira");
  await stage.settle();
  stage.expect("both locks are released", world.deployments.filter(({ state }) => state !== "inactive").length, 0);
}
