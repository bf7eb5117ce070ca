// What a forecast holds back, what it does not cover, and what it says where it cannot see.
import { story } from "../../world/story.js";
import { installed } from "../review/installed.js";
import { apply, database, idOf, network, reader, SECRET } from "./chain.js";

/** The network and its database are built. */
const built = (more = {}) => ({
  files: (world) => ({ "network/main.tf": network(world, "a"), "database/main.tf": database(world), ...more }),
});

function seed(world) {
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

async function replaceSubnet(world, files = {}) {
  const pull = world.openPull({ author: "mira", files: { "network/main.tf": network(world, "b"), ...files } });
  await world.settle();
  return pull;
}

story(
  "a forecast past the destroy threshold holds its upstream's apply until it has its approvals",
  built({
    ".github/planlock.yml":
      'apply_requirements:\n  checks:\n    - tag_query: "dir:database"\n      approved: { destroy_threshold: 1 }\n    - tag_query: ""\n',
  }),
  async (world) => {
    const subnet = seed(world);
    const pull = await replaceSubnet(world);
    pull.approve("tomas");
    pull.say("mira", "planlock apply network");
    await world.settle();
    expect(pull.replies.at(-1)).toMatch(/`database` needs 2 approvals/);
    expect(idOf(world, "network", "subnet")).toBe(subnet);

    pull.approve("maya");
    await apply(world, pull);
    expect(pull.gate.state).toBe("success");
  },
);

const POLICY = `package main
import rego.v1
deny contains "the database must stay" if {
  some change in input.resource_changes
  change.name == "database"
  "delete" in change.change.actions
}
`;

story(
  "a forecast that a policy denies holds its upstream's apply",
  {
    ...built({ ".github/planlock.yml": "policies: [{ path: policy }]\n", "policy/main.rego": POLICY }),
    needs: ["tofu", "conftest"],
    env: installed("conftest"),
  },
  async (world) => {
    const subnet = seed(world);
    const pull = await replaceSubnet(world);
    expect(pull.comment).toMatch(/A policy denies the forecast of `database`[^]*the database must stay/);
    await apply(world, pull);
    expect(pull.replies.at(-1)).toMatch(/A policy denies the plan of `database`/);
    expect(idOf(world, "network", "subnet")).toBe(subnet);
  },
);

story("a real plan that does more than its forecast needs a new approval", built(), async (world) => {
  seed(world);
  const pull = await replaceSubnet(world);
  const { resources, ...state } = world.state("database");
  world.stateBackend.write("database", { ...state, resources: resources.filter(({ name }) => name !== "route") });
  const before = idOf(world, "database", "database");

  await apply(world, pull);
  expect(pull.replies.at(-1)).toMatch(/`database` is not the reviewed one.*terraform_data.route/);
  expect(idOf(world, "database", "database")).toBe(before);
  await apply(world, pull);
  expect(pull.gate.state).toBe("success");
});

const stackOf = (world, name, code) => ({ [`${name}/main.tf`]: world.backend(name) + reader(world, "network") + code });

story("where there is no forecast the comment says why, and never that nothing changes", built(), async (world) => {
  seed(world);
  const json = { terraform: { backend: { http: world.stateBackend.settings("json") } } };
  const read = { backend: "http", config: { address: world.stateBackend.address("network") } };
  const pull = await replaceSubnet(world, {
    ".github/planlock.yml": 'dirs:\n  blind: { when_modified: { depends_on: "dir:network" } }\n',
    "blind/main.tf": world.backend("blind"),
    "json/main.tf.json": JSON.stringify({ ...json, data: { terraform_remote_state: { network: read } } }),
    ...stackOf(
      world,
      "loop",
      'resource "terraform_data" "each" {\n  for_each = toset([data.terraform_remote_state.network.outputs.subnet_id])\n}\n',
    ),
  });
  for (const name of ["blind", "json", "loop"])
    expect(pull.comment).toMatch(new RegExp(`\`${name}\` \\|.*No forecast`));
  expect(pull.comment).toContain("`blind`: It depends on `network`, but not through");
  expect(pull.comment).toContain("`json`: planlock cannot rewrite `main.tf.json`");
  expect(pull.comment).toContain("`loop`: A `count` or `for_each` needs an output that is not known");
  expect(pull.comment).not.toMatch(/No changes|unchanged<|stacks? unchanged/);
});

const WATCHED = `workflows:
  - tag_query: ""
    plan:
      - type: init
      - type: plan
      - { type: run, cmd: [git, diff, --exit-code] }
`;

story(
  "a sensitive output stays secret, also from an earlier run's plan, and no file is touched",
  built({ ".github/planlock.yml": WATCHED }),
  async (world) => {
    seed(world);
    const password = `output "password" {\n  value     = replace("${SECRET.replaceAll("-", " ")}", " ", "-")\n  sensitive = true\n}\n`;
    const user = (name) => `resource "terraform_data" "${name}" {\n  input = "admin:\${local.network.password}"\n}\n`;
    const pull = await replaceSubnet(world, {
      "network/main.tf": network(world, "a", password),
      "database/main.tf": database(world, user("first")),
    });
    pull.push({ "database/main.tf": database(world, user("second")) });
    const [run] = await world.settle();
    expect(run.log).toMatch(/\[1\/1\] database/);
    expect(pull.comment).toMatch(/`database` \|.*Forecast: waits[^]*terraform_data.second/);

    await apply(world, pull);
    expect(world.resources("database")["terraform_data.second"].input.value).toBe(`admin:${SECRET}`);
    expect(world.everythingSent()).not.toContain(SECRET);
  },
);

story(
  "an output that is removed while a stack reads it is refused, unless the reader has a default",
  built(),
  async (world) => {
    const subnet = seed(world);
    const zone = 'resource "terraform_data" "zone" {\n  input = data.terraform_remote_state.network.outputs.zone\n}\n';
    const lenient = stackOf(world, "lenient", zone)["lenient/main.tf"].replace(
      'state" "network" {\n',
      '$&  defaults = { zone = "none" }\n\n',
    );
    const pull = await replaceSubnet(world, {
      "network/main.tf": network(world, "b").replace(/output "zone".*\n/, ""),
      "lenient/main.tf": lenient,
    });
    expect(pull.comment).toContain("It reads the output `zone`, which this change removes from `network`.");
    expect(pull.comment).toMatch(/`lenient` \|.*Forecast: waits[^]*input += "none"/);
    expect(pull.gate.state).toBe("failure");

    pull.approve("tomas");
    pull.say("mira", "planlock apply network");
    await world.settle();
    expect(pull.replies.at(-1)).toContain("The plan of `database` failed");
    expect(idOf(world, "network", "subnet")).toBe(subnet);
  },
);
