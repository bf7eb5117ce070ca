import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { command, open, runNewest, sweep } from "../locks/events.js";
import { activeLocks, addresses, appWith, resource } from "../review/stacks.js";

const IN_THE_APPLY = { killAt: { match: "state/write", when: "before" } };

story("an interrupted merge waits for a person", { files: appWith({ mode: "after-merge" }) }, async (world) => {
  const pull = await open(world, { files: { "app/main.tf": resource("server") } });
  pull.approve("tomas");
  pull.merge();
  await runNewest(world, { on: "push", ...IN_THE_APPLY });
  world.stateBackend.release("app");

  await sweep(world);
  const [issue] = world.issues;
  expect(issue.replies.join()).toMatch(/interrupted.*check its log.*`planlock plan` to apply what is left/s);
  await world.settle();
  world.push("main", { "README.md": "Words\n" });
  expect((await runNewest(world)).result).toBe("outstanding");
  expect(addresses(world)).toEqual([]);

  expect((await command(world, issue, "mira", "planlock plan")).result).toBe("applied");
  expect([addresses(world), issue.state, activeLocks(world)]).toEqual([["terraform_data.server"], "closed", []]);
});

const BROKEN = `resource "terraform_data" "broken" {
  provisioner "local-exec" {
    command = "false"
  }
}
`;

story(
  "after an interrupted rollback, a push does not try the failed merge again",
  { files: appWith({ mode: "after-merge" }) },
  async (world) => {
    const pull = await open(world, { files: { "app/main.tf": BROKEN } });
    pull.approve("tomas");
    pull.merge();
    await runNewest(world, { on: "push" });
    const [issue] = world.issues;
    await command(world, issue, "mira", "planlock rollback", IN_THE_APPLY);
    world.stateBackend.release("app");
    const { serial } = world.state("app");

    world.push("main", { "README.md": "Words\n" });
    expect((await runNewest(world)).result).toBe("outstanding");
    expect(world.state("app").serial).toBe(serial);
    expect((await command(world, issue, "mira", "planlock rollback")).result).toBe("rolled-back");
  },
);
