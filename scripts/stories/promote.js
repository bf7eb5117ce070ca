// One commit goes through dev, stage and prod in that order, and prod waits for an approval of its own.
export const needs = ["tofu"];

const ENVIRONMENTS = ["dev", "stage", "prod"];

const CONFIGURATION = `dirs:
  app:
    environments:
${ENVIRONMENTS.map((name) => `      ${name}: { var_files: [${name}.tfvars], backend_config: [${name}.tfbackend] }`).join("\n")}
apply_requirements:
  checks:
    - { tag_query: "env:prod", approved: { enabled: true, any_of_count: 2 } }
    - { tag_query: "", approved: { enabled: true } }
`;

const SERVERS = 'resource "terraform_data" "server" {\n  count = var.servers\n}\n';

export function files(world) {
  const settings = ENVIRONMENTS.flatMap((name) => [
    [`app/${name}.tfbackend`, `address = "${world.stateBackend.address(name)}"\n`],
    [`app/${name}.tfvars`, `servers = ${name === "prod" ? 2 : 1}\n`],
  ]);
  return {
    ".github/planlock.yml": CONFIGURATION,
    "app/main.tf": 'terraform {\n  backend "http" {}\n}\n\nvariable "servers" {}\n',
    ...Object.fromEntries(settings),
  };
}

export async function play(world, stage) {
  const servers = () => ENVIRONMENTS.map((name) => Object.keys(world.resources(name)).length);

  stage.step("Mira adds servers to the code that all three environments share.");
  const pull = world.openPull({ author: "mira", title: "Add servers", files: { "app/servers.tf": SERVERS } });
  await stage.settle();
  stage.expect(
    "the comment shows the chain",
    pull.comment,
    /`app@dev` \(.*→ `app@stage` \(waits\) → `app@prod` \(waits\)/,
  );
  stage.expect(
    "it points out what only prod gets",
    pull.comment,
    /`app@prod` has changes that the plan of `app@stage` lacks.*server\[1\]/,
  );

  stage.step("Tomas approves, and Mira applies the whole chain. Prod asks for two approvals.");
  pull.approve("tomas");
  pull.say("mira", "planlock apply");
  await stage.settle();
  stage.expect("dev and stage have their server, and prod waits", servers(), [1, 1, 0]);
  stage.expect("the gate stays shut", pull.gate.state, "pending");

  stage.step("Ines approves too, and the chain goes on where it stopped.");
  pull.approve("ines");
  pull.say("mira", "planlock apply");
  await stage.settle();
  stage.expect("prod has its two servers", servers(), [1, 1, 2]);
  stage.expect("the gate is open", pull.gate.state, "success");
  stage.expect(
    "GitHub shows one deployment of that commit for each environment, in order",
    world.deployments
      .filter(({ environment }) => environment !== "planlock")
      .map((it) => [it.environment, it.sha, it.state]),
    ENVIRONMENTS.map((name) => [name, pull.head, "success"]),
  );

  stage.step("Tomas asks what runs where.");
  pull.say("tomas", "planlock status");
  await stage.settle();
  for (const name of ENVIRONMENTS) {
    stage.expect(
      `${name} runs Mira's commit`,
      pull.replies.at(-1),
      new RegExp(`\`app@${name}\` runs \`${pull.head.slice(0, 7)}\` merged into \`\\w{7}\`, applied`),
    );
  }
}
