import { expect } from "@jest/globals";
import { advanceTo, command, inBothLayouts, liveIn, open, sweep, twoStacks } from "./layouts.js";

inBothLayouts("a comment on any issue starts a run that replaces a server", { files: twoStacks({}) }, async (world) => {
  const serverId = () => world.resources("prod")["terraform_data.server"].id;
  const [sick, incident] = [serverId(), world.openIssue({ author: "mira", title: "Prod is slow" })];
  const reply = await command(world, incident, "mira", "run prod --replace terraform_data.server");
  const issue = world.issues.find(({ title }) => title.startsWith("Run on main"));
  expect(reply).toContain(`The run is in issue #${issue.number}`);
  await command(world, issue, "tomas", /apply [0-9a-f]{8}/.exec(issue.body)[0]);
  expect(serverId()).not.toBe(sick);
  expect([issue.state, world.ledger().locks]).toEqual(["closed", {}]);
});

inBothLayouts(
  "a schedule is shown, parks dev for the night, and restores it",
  { files: twoStacks({}) },
  async (world) => {
    advanceTo(world, 12);
    const schedules = [{ tag_query: "dir:dev", down: "0 20 * * *", up: "0 6 * * *" }];
    const pull = await open(world, { ".github/planlock.yml": JSON.stringify({ schedules }) });
    expect(pull.comment).toMatch(/a schedule destroys `dev`.*\n\n- `terraform_data.server`/);
    pull.merge("mira");
    await world.settle();

    advanceTo(world, 23);
    await sweep(world);
    expect([liveIn(world, "dev"), liveIn(world, "prod")]).toEqual([[], ["small"]]);
    advanceTo(world, 7);
    await sweep(world);
    expect([liveIn(world, "dev"), world.issues, world.ledger().locks]).toEqual([["small"], [], {}]);
  },
);
