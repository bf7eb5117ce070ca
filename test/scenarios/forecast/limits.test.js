// What a forecast does not cover, and what it says where it cannot see.
import { story } from "../../world/story.js";
import { apply, built, database, idOf, network, replaceSubnet, SECRET, seed, stackOf } from "./chain.js";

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
  "a sensitive output that only a real read lets into `for_each` is forecast all the same",
  built(),
  async (world) => {
    seed(world);
    const users = `output "users" {\n  value     = { app = replace("${SECRET.replaceAll("-", " ")}", " ", "-") }\n  sensitive = true\n}\n`;
    const each = 'resource "terraform_data" "user" {\n  for_each = local.network.users\n  input    = each.value\n}\n';
    const pull = await replaceSubnet(world, {
      "network/main.tf": network(world, "b", users),
      "database/main.tf": database(world, each),
    });
    expect(pull.comment).toMatch(/`database` \|.*Forecast: waits[^]*terraform_data.user\[/);
    expect(world.everythingSent()).not.toContain(SECRET);
  },
);
