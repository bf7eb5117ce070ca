import { story } from "../../world/story.js";
import { apply, built, chain, database, idOf, network, seed } from "./chain.js";

const inMode = (config) => ({
  settings: { requiredStatuses: ["planlock/gate"] },
  files: { ".github/planlock.yml": config },
});

const recordOf = (world) => world.resources("dns")["terraform_data.record"].input.value;

const LANDINGS = {
  "after-merge": (pull) => pull.merge("mira"),
  train: (pull) => pull.say("mira", "planlock queue"),
};

for (const [mode, land] of Object.entries(LANDINGS)) {
  story(
    `in ${mode} mode one approval builds a chain, and one replaces its subnet`,
    inMode(`mode: ${mode}\n`),
    async (world) => {
      const ids = [];
      for (const files of [chain, { "network/main.tf": network(world, "b") }]) {
        const pull = world.openPull({ author: "mira", files });
        await world.settle();
        expect(pull.comment).toMatch(/`dns` \|.*\| Forecast \|/);
        pull.approve("tomas");
        land(pull);
        await world.settle();
        ids.push(idOf(world, "database", "database"));
        expect([pull.state, recordOf(world)]).toEqual(["merged", `${ids.at(-1)}.example`]);
      }
      expect(ids[0]).not.toBe(ids[1]);
      expect(world.issues).toEqual([]);
    },
  );
}

story(
  "a direct push is approved by the ids of its plan and its forecasts",
  inMode("mode: after-merge\n"),
  async (world) => {
    world.push("main", { "README.md": "first" });
    await world.settle();
    world.push("main", chain, { by: "mira" });
    await world.settle();
    const [issue] = world.issues;
    const [command] = /planlock apply( [0-9a-f]{8}){3}/.exec(issue.body);
    issue.say("tomas", command);
    await world.settle();
    expect([issue.state, recordOf(world)]).toEqual(["closed", `${idOf(world, "database", "database")}.example`]);
  },
);

story(
  "split jobs forecast across GitHub environments, and from an earlier run's plan",
  { example: "split-jobs.yml", files: { ".github/planlock.yml": "dirs:\n  network: { github_environment: core }\n" } },
  async (world) => {
    const pull = world.openPull({
      author: "mira",
      files: { "network/main.tf": network(world, "a"), "database/main.tf": database(world) },
    });
    const first = await world.next();
    expect(first.code).toBe(0);
    expect(pull.comment).toMatch(/`database` is stale[^]*on its way/);

    const [second, ...others] = await world.settle();
    expect([second.named("plan").map(({ environment }) => environment), others]).toEqual([["default-plan"], []]);
    expect(pull.comment).toMatch(/`database` \|.*\| 3 \|.*Forecast: waits/);

    await apply(world, pull);
    expect(world.resources("database")["terraform_data.database"].triggers_replace.value).toBe(
      idOf(world, "network", "subnet"),
    );
    expect(pull.gate.state).toBe("success");
  },
);

story(
  "the reader of an earlier environment is forecast, although the pull request edits only the later one",
  built((world) => ({
    ".github/planlock.yml": "dirs:\n  live: { promote_from: 'dir:network' }\n",
    "live/main.tf": world.backend("live"),
    // This code has never been applied.
    "network/main.tf": network(world, "b"),
  })),
  async (world) => {
    const subnet = seed(world);
    const pull = world.openPull({ author: "mira", files: { "live/more.tf": 'resource "terraform_data" "more" {}\n' } });
    await world.settle();
    expect(pull.comment).toMatch(/`database` \|.*Forecast: waits[^]*terraform_data.database must be replaced/);

    await apply(world, pull);
    const follows = world.resources("database")["terraform_data.database"].triggers_replace.value;
    expect([follows, pull.gate.state]).toEqual([idOf(world, "network", "subnet"), "success"]);
    expect(follows).not.toBe(subnet);
  },
);
