import { onBothEngines, story } from "../../world/story.js";
import { parent, unit } from "../monorepo/units.js";
import { idOf, land } from "./chain.js";

const NETWORK = `variable "zone" { type = string }
resource "terraform_data" "subnet" { triggers_replace = var.zone }
resource "terraform_data" "gateway" {}
output "subnet_id" { value = terraform_data.subnet.id }
output "ids" { value = { subnet = terraform_data.subnet.id, gateway = terraform_data.gateway.id } }
output "zone" { value = var.zone }
`;

const DATABASE = `variable "subnet" {
  type = string
  validation {
    condition     = length(var.subnet) == 36
    error_message = "Not an id."
  }
}
variable "ids" { type = object({ subnet = string, gateway = string, tier = optional(string, "gold") }) }
variable "zone" { type = string }
variable "loud" { type = string }
resource "terraform_data" "database" { triggers_replace = var.subnet }
resource "terraform_data" "route" { triggers_replace = [var.ids.gateway, var.ids.tier] }
resource "terraform_data" "label" { input = { zone = var.zone, loud = var.loud } }
output "id" { value = terraform_data.database.id }
`;

const DNS = `variable "id" {}
resource "terraform_data" "record" { input = var.id }
`;

const dependency = (name) => `dependency "${name}" {\n  config_path = "../${name}"\n}\n`;
const network = (zone) => unit("network", `inputs = { zone = "${zone}" }\n`);

const INPUTS = `inputs = {
  subnet = dependency.network.outputs.subnet_id
  ids    = dependency.network.outputs.ids
  zone   = dependency.network.outputs.zone
  loud   = upper(dependency.network.outputs.subnet_id)
}
`;

const units = (world) => ({
  "modules/network/main.tf": NETWORK,
  "modules/database/main.tf": DATABASE,
  "modules/dns/main.tf": DNS,
  "live/root.hcl": parent(world),
  "live/network/terragrunt.hcl": network("a"),
  "live/database/terragrunt.hcl": unit("database", dependency("network") + INPUTS),
  "live/dns/terragrunt.hcl": unit("dns", `${dependency("database")}inputs = merge(dependency.database.outputs, {})\n`),
});

onBothEngines(
  "units without mocks are built, and their subnet replaced, with one approval each",
  { needs: ["terragrunt"] },
  async (world) => {
    const first = await land(world, units);
    expect(first).toMatch(/`live\/dns` \|.*\| 1 \|.*Forecast: waits/);
    const [database, route] = [idOf(world, "database", "database"), idOf(world, "database", "route")];

    const second = await land(world, { "live/network/terragrunt.hcl": network("b") });
    expect(second).toMatch(
      /`terraform_data.database` in \*\*live\/database\*\* will be destroyed.*from the output `subnet_id` of `live\/network`\./,
    );
    expect(second).not.toMatch(/terraform_data.route|planlock-unknown/i);
    expect(idOf(world, "database", "database")).not.toBe(database);
    expect(idOf(world, "database", "route")).toBe(route);
    expect(world.resources("dns")["terraform_data.record"].input.value).toBe(idOf(world, "database", "database"));
  },
);

story(
  "an unknown input is not covered once a file behind it has changed",
  { needs: ["tofu", "terragrunt"], files: { ".github/planlock.yml": "mode: after-merge\n" } },
  async (world) => {
    const grant = 'inputs = { id = "${yamldecode(file("env.yaml")).role}@${dependency.network.outputs.subnet_id}" }\n';
    const files = {
      ...{ "modules/network/main.tf": NETWORK, "modules/dns/main.tf": DNS, "live/root.hcl": parent(world) },
      "live/network/terragrunt.hcl": network("a"),
      "live/dns/terragrunt.hcl": unit("dns", dependency("network") + grant),
      "live/dns/env.yaml": "role: reader\n",
    };
    const pull = world.openPull({ author: "mira", files });
    await world.settle();
    pull.approve("tomas");
    pull.merge("mira");
    world.push("main", { "live/dns/env.yaml": "role: admin\n" }, { by: "ines" });
    await world.settle();
    expect(world.state("dns")).toBeUndefined();
    expect(world.issues[0].body).toContain("`live/dns` is not the reviewed one");
  },
);
