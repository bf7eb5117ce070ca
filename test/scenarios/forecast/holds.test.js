// What keeps an upstream stack from being applied.
import { story } from "../../world/story.js";
import { installed } from "../review/installed.js";
import { apply, built, database, dns, idOf, network, replaceSubnet, seed, stackOf } from "./chain.js";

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

story("a forecast that would destroy a protected object fails the change", built(), async (world) => {
  seed(world);
  const guarded = database(world).replace("subnet_id\n", "$&  lifecycle {\n    prevent_destroy = true\n  }\n");
  const pull = await replaceSubnet(world, { "database/main.tf": guarded });
  expect(pull.comment).toMatch(/would destroy an object that has `prevent_destroy`[^]*terraform_data.database/);
  expect(pull.gate.state).toBe("failure");
});

story("a targeted forecast is partial, and another plan of the upstream gets a new one", built(), async (world) => {
  const subnet = seed(world);
  const pull = await replaceSubnet(world);
  pull.say("mira", "planlock plan database --target terraform_data.route");
  await apply(world, pull);
  expect(pull.comment).toMatch(/`database` \|.*Partial forecast/);
  expect(idOf(world, "network", "subnet")).toBe(subnet);

  pull.say("mira", "planlock plan network --replace terraform_data.gateway");
  expect(await world.settle()).toHaveLength(2);
  expect(pull.comment).toMatch(
    /`terraform_data.route` in \*\*database\*\* will be destroyed.*`gateway_id` of `network`/,
  );
});

const EACH = 'resource "terraform_data" "each" {\n  for_each = toset([local.network.subnet_id])\n}\n';

story(
  "after a merge, a real plan that was not foreseen gives the stacks after it new forecasts",
  built((world) => ({
    ".github/planlock.yml": "mode: after-merge\n",
    "database/main.tf": database(world, EACH),
    "dns/main.tf": dns(world),
  })),
  async (world) => {
    seed(world);
    const pull = await replaceSubnet(world);
    pull.approve("tomas");
    pull.merge("mira");
    await world.settle();
    const [issue] = world.issues;
    expect(issue.body).toMatch(/`dns` \|.*Forecast: waits/);

    issue.say("tomas", /planlock apply( [0-9a-f]{8}){2}/.exec(issue.body)[0]);
    await world.settle();
    expect(issue.state).toBe("closed");
  },
);
