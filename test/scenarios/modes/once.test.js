import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { command, open, openAndApply, runNewest } from "../locks/events.js";
import { addresses, appWith, planIdIn, resource } from "../review/stacks.js";
import { change, files } from "../spine/app.js";

story("an override is repeated neither by a re-run nor by a second delivery", { files }, async (world) => {
  await command(world, world.openIssue({}), "maya", "planlock freeze --reason first");
  const lifted = await command(world, world.issues[0], "maya", "planlock unfreeze");
  await command(world, world.issues[0], "maya", "planlock freeze --reason second");

  expect(await lifted.rerun()).toMatchObject({ result: "refused", summary: expect.stringContaining("counts once") });
  expect(await world.run(lifted.event)).toMatchObject({ result: "refused", summary: expect.stringContaining("twice") });
  expect(world.ledger().freeze.reason).toBe("second");
});

story(
  "a dispatched apply that is run again does not apply a newer plan",
  { files: appWith({ apply_requirements: { checks: [{ approved: { enabled: false } }] } }) },
  async (world) => {
    const pull = await open(world, { files: change });
    world.dispatch({ command: "apply", "pull-request": String(pull.number) }, { by: "mira" });
    const run = await runNewest(world);
    expect(run.result).toBe("applied");
    pull.push({ "app/more.tf": resource("unseen") });
    await runNewest(world);

    expect((await run.rerun()).summary).toContain("newer than this command");
    expect(addresses(world)).toEqual(["terraform_data.cache"]);
  },
);

story("a review does not cover the same plan again once it has been applied or undone", { files }, async (world) => {
  const pull = await openAndApply(world, { files: change });
  expect((await command(world, pull, "mira", "planlock rollback")).result).toBe("rolled-back");
  await command(world, pull, "mira", "planlock plan");
  expect((await command(world, pull, "mira", "planlock apply")).summary).toContain("needs an approval");

  pull.approve("maya");
  expect((await command(world, pull, "mira", "planlock apply")).result).toBe("applied");
  world.stateBackend.write("app", { ...world.state("app"), serial: world.state("app").serial + 1, resources: [] });
  await command(world, pull, "mira", "planlock plan");
  await command(world, pull, "maya", "planlock accept app --reason it was undone by hand");
  await command(world, pull, "mira", "planlock plan");
  expect((await command(world, pull, "mira", "planlock apply")).summary).toContain("needs an approval");
});

const SMOKE_TEST = [{ type: "init" }, { type: "apply" }, { type: "run", cmd: ["test", "!", "-e", "bad.tf"] }];

story(
  "an approval by id ends with the rollback of what it approved",
  {
    files: appWith({
      mode: "after-merge",
      rollback: { auto: true },
      workflows: [{ tag_query: "", apply: SMOKE_TEST }],
    }),
  },
  async (world) => {
    world.push("main", { "app/bad.tf": resource("bad") }, { by: "ines" });
    await runNewest(world);
    const [issue] = world.issues;
    const approved = await command(world, issue, "tomas", `planlock apply ${planIdIn(issue)}`);
    expect([approved.result, addresses(world)]).toEqual(["apply-failed", []]);
    const { serial } = world.state("app");

    world.push("main", { "README.md": "Words\n" });
    expect((await runNewest(world)).result).toBe("outstanding");
    expect((await world.run(approved.event)).result).toBe("refused");
    expect(world.state("app").serial).toBe(serial);
  },
);
