import { expect } from "@jest/globals";
import { moveBranch } from "../../fake-github/model/pulls.js";
import { story } from "../../world/story.js";
import { command, open, runNewest, startNewest, sweep } from "../locks/events.js";
import { activeLocks, addresses, appWith, planIdIn, resource } from "../review/stacks.js";

const DATABASE = { "app/db.tf": resource("database") };
const files = appWith({ mode: "after-merge" }, DATABASE);
const seed = (world) => world.seed("app", { database: { input: "database" } });

async function mergeDeletion(world) {
  seed(world);
  const pull = await open(world, { files: { "app/db.tf": null } });
  pull.approve("tomas");
  pull.merge();
}

story("a merge that is reverted before its run starts is never applied", { files }, async (world) => {
  await mergeDeletion(world);
  const revert = await open(world, { files: { "app/restored.tf": resource("database") } });
  expect(revert.gate).toMatchObject({ state: "success", description: "No changes." });
  revert.merge();

  expect((await runNewest(world, { on: "push" })).result).toBe("no-changes");
  expect([addresses(world), world.issues, activeLocks(world)]).toEqual([["terraform_data.database"], [], []]);
});

story("a merge that is reverted while it is planned is never applied", { files }, async (world) => {
  await mergeDeletion(world);
  const { reached, resume } = world.faults.pause("state/read", { when: "before" });
  const working = startNewest(world, { on: "push" });
  await reached;
  world.push("main", DATABASE);
  resume();

  expect((await working.finished).result).toBe("no-changes");
  expect([addresses(world), world.issues]).toEqual([["terraform_data.database"], []]);
});

story("an approval on the issue does not apply code that the branch has lost since", { files }, async (world) => {
  seed(world);
  world.push("main", { "app/db.tf": null }, { by: "ines" });
  await runNewest(world);
  const [issue] = world.issues;
  world.push("main", DATABASE, { by: "ines" });

  expect((await command(world, issue, "tomas", `planlock apply ${planIdIn(issue)}`)).result).toBe("no-changes");
  expect([addresses(world), issue.state]).toEqual([["terraform_data.database"], "closed"]);
});

story("the sweep finds that an outstanding push has been forced off the branch", { files }, async (world) => {
  seed(world);
  const good = world.tip();
  world.push("main", { "app/db.tf": null }, { by: "ines" });
  await runNewest(world);
  moveBranch(world.hub, "main", good, "maya");

  await sweep(world);
  await world.settle();
  expect([world.tip(), addresses(world), world.issues[0].state]).toEqual([good, ["terraform_data.database"], "closed"]);
});

story(
  "a change to a stack that the base has deleted shuts the gate, and gets an issue if it was merged first",
  { files: (world) => ({ ...appWith({ mode: "after-merge" })(world), "web/backend.tf": world.backend("web") }) },
  async (world) => {
    const quick = await open(world, { files: { "app/quick.tf": resource("quick") } });
    const slow = await open(world, { files: { "app/slow.tf": resource("slow") } });
    world.push("main", { "app/backend.tf": null });
    quick.merge();
    await runNewest(world, { on: "push" });

    expect(slow.gate.state).toBe("failure");
    expect(slow.comment).toMatch(/`main` has deleted or moved.*`app\/slow\.tf`/);
    // The merge is outstanding with the deletion until that is settled.
    await command(world, world.issues[0], "maya", "planlock abandon app --reason gone");
    expect(world.issues.map(({ title }) => title)).toContain(`#${quick.number} was merged without being applied`);
  },
);

const readerOf = (world) => `data "terraform_remote_state" "net" {
  backend = "http"
  config  = { address = "${world.stateBackend.address("net")}" }
}

resource "terraform_data" "server" {
  for_each = toset([data.terraform_remote_state.net.outputs.subnet])
}
`;

story(
  "a new output and a reader that has no forecast are told to land one after the other",
  { files: (world) => ({ ...appWith({ mode: "after-merge" })(world), "net/backend.tf": world.backend("net") }) },
  async (world) => {
    world.seed("net", {});
    const output = {
      "net/main.tf":
        'resource "terraform_data" "subnet" {}\noutput "subnet" {\n  value = terraform_data.subnet.id\n}\n',
    };
    const both = await open(world, { files: { ...output, "app/main.tf": readerOf(world) } });
    expect(both.gate.state).toBe("failure");
    expect(both.comment).toContain("Open a pull request with only the change to `net`");

    const first = await open(world, { files: output });
    first.approve("tomas");
    first.merge();
    await runNewest(world, { on: "push" });
    await command(world, both, "mira", "planlock plan");
    expect(both.gate).toMatchObject({ state: "success", description: "Plan: 1 to add." });
  },
);
