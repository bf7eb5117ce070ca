// A pull request edits only the network. The comment shows what that does to the database, and one approval lands both.
export const needs = ["tofu"];

// No other pull request is open, so the push of the merge has no gate to recompute.
export const options = {
  on: { pull_request: { types: ["opened", "closed"] }, issue_comment: { types: ["created"] } },
};

const network = (world, range) => `${world.backend("network")}
resource "terraform_data" "subnet" {
  triggers_replace = "${range}"
}

output "subnet_id" {
  value = terraform_data.subnet.id
}
`;

const database = (world) => `${world.backend("database")}
data "terraform_remote_state" "network" {
  backend = "http"
  config  = { address = "${world.stateBackend.address("network")}" }
}

resource "terraform_data" "database" {
  triggers_replace = data.terraform_remote_state.network.outputs.subnet_id
}
`;

export const files = (world) => ({
  "network/main.tf": network(world, "10.0.1.0/24"),
  "database/main.tf": database(world),
});

export async function play(world, stage) {
  const subnetId = () => world.resources("network")["terraform_data.subnet"].id;
  const databaseSubnet = () => world.resources("database")["terraform_data.database"].triggers_replace.value;
  world.seed("network", { subnet: { triggers_replace: "10.0.1.0/24" } });
  const oldSubnet = subnetId();
  const outputs = { subnet_id: { value: oldSubnet, type: "string" } };
  world.stateBackend.write("network", { ...world.state("network"), outputs });
  world.seed("database", { database: { triggers_replace: oldSubnet } });

  stage.step("Mira widens a subnet, which replaces it. She edits only `network`, but `database` reads its state.");
  const pull = world.openPull({
    author: "mira",
    title: "Widen the subnet",
    files: { "network/main.tf": network(world, "10.0.0.0/22") },
  });
  await stage.settle();
  stage.expect("`database` is planned on the planned outputs", pull.comment, /`database` \|.*\| Forecast: waits/);
  stage.expect(
    "the comment says that the database will be replaced, and why",
    pull.comment,
    /`terraform_data.database` in \*\*database\*\* will be destroyed.*follows from the output `subnet_id` of `network`/,
  );

  stage.step("Tomas approves both, and Mira applies. The real plan of `database` only fills in the new subnet's id.");
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  await stage.settle();
  stage.expect("the subnet is a new one", subnetId() !== oldSubnet);
  stage.expect("the database is in it", databaseSubnet(), subnetId());
  stage.expect("one approval has opened the gate", pull.gate.state, "success");

  stage.step("Mira merges.");
  pull.merge("mira");
  await stage.settle();
  stage.expect("no lock is left", world.ledger().locks, {});
}
