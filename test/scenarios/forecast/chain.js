// A network whose subnet a database reads, and a record that reads the database.

export const SECRET = "correct-horse-battery";

export const network = (world, zone, more = "") => `${world.backend("network")}
resource "terraform_data" "subnet" {
  triggers_replace = "${zone}"
}
resource "terraform_data" "gateway" {}
output "subnet_id" { value = terraform_data.subnet.id }
output "gateway_id" { value = terraform_data.gateway.id }
output "zone" { value = "${zone}" }
${more}`;

export const reader = (world, name) => `data "terraform_remote_state" "${name}" {
  backend = "http"
  config  = { address = "${world.stateBackend.address(name)}" }
}
`;

export const database = (world, more = "") => `${world.backend("database")}${reader(world, "network")}
locals {
  network = try(data.terraform_remote_state.network.outputs, {})
}
resource "terraform_data" "database" {
  triggers_replace = local.network.subnet_id
}
resource "terraform_data" "label" {
  input = { zone = local.network.zone, database = terraform_data.database.id }
}
resource "terraform_data" "route" {
  triggers_replace = local.network.gateway_id
}
output "id" { value = terraform_data.database.id }
${more}`;

export const dns = (world) => `${world.backend("dns")}${reader(world, "database")}
resource "terraform_data" "record" {
  input = "\${data.terraform_remote_state.database.outputs.id}.example"
}
`;

export const chain = (world) => ({
  "network/main.tf": network(world, "a"),
  "database/main.tf": database(world),
  "dns/main.tf": dns(world),
});

/** One approval and one command. */
export async function apply(world, pull) {
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  await world.settle();
}

/** Applies and merges a pull request with these files, in the default mode. Returns it, with its first comment. */
export async function land(world, files) {
  const pull = world.openPull({ author: "mira", files });
  await world.settle();
  const { comment } = pull;
  await apply(world, pull);
  if (pull.gate.state !== "success") throw new Error(`${comment}\n\nwas not applied:\n\n${pull.replies.at(-1)}`);
  pull.merge("mira");
  await world.settle();
  return comment;
}

export const idOf = (world, stack, name) => world.resources(stack)[`terraform_data.${name}`].id;

/** The network and its database are built. */
export const built = (more = {}) => ({
  files: (world) => ({
    "network/main.tf": network(world, "a"),
    "database/main.tf": database(world),
    ...world.resolveFiles(more),
  }),
});

export function seed(world) {
  world.seed("network", { subnet: { triggers_replace: "a" }, gateway: {} });
  const [subnet_id, gateway_id] = [idOf(world, "network", "subnet"), idOf(world, "network", "gateway")];
  const outputs = Object.entries({ subnet_id, gateway_id, zone: "a" }).map(([name, value]) => [
    name,
    { value, type: "string" },
  ]);
  world.stateBackend.write("network", { ...world.state("network"), outputs: Object.fromEntries(outputs) });
  world.seed("database", { database: { triggers_replace: subnet_id }, route: { triggers_replace: gateway_id } });
  return subnet_id;
}

export async function replaceSubnet(world, files = {}) {
  const pull = world.openPull({ author: "mira", files: { "network/main.tf": network(world, "b"), ...files } });
  await world.settle();
  return pull;
}

export const stackOf = (world, name, code) => ({
  [`${name}/main.tf`]: world.backend(name) + reader(world, "network") + code,
});
