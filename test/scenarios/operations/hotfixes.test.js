import { expect } from "@jest/globals";
import { applied, command, inBothLayouts, liveIn, open, resource, sweep, twoStacks } from "./layouts.js";

const DAY = 24 * 3_600_000;
const mentions = ({ replies }) => replies.flatMap((text) => /^@\w+ .{20}/m.exec(text) ?? []);

inBothLayouts(
  "a hotfix passes a colleague on dev, and everybody is told",
  { files: twoStacks({ promotion: ["dev", "prod"] }) },
  async (world) => {
    const colleague = await applied(world, { "dev/cache.tf": resource("cache", "sessions") });
    const large = resource("server", "large");
    const fix = await open(world, { "dev/server.tf": large, "prod/server.tf": large }, "ines");
    await command(world, fix, "maya", "apply prod --break-glass --reason outage");
    expect([liveIn(world, "dev"), liveIn(world, "prod"), fix.gate.state]).toEqual([
      ["sessions", "small"],
      ["large"],
      "success",
    ]);
    expect(world.issues.map(({ title }) => title)).toEqual(["Sign off the break-glass apply of prod"]);

    const waiter = await open(world, { "prod/queue.tf": resource("queue", "jobs") });
    fix.merge("ines");
    await world.settle();
    world.advance(2 * DAY);
    await sweep(world);
    expect(mentions(colleague)).toEqual(["@mira The lock on `dev` is", "@mira This pull request ap"]);
    colleague.close("mira");
    await command(world, colleague, "maya", "unlock --force --reason given up");
    expect(mentions(waiter)).toEqual(["@mira The wait is over: th"]);
  },
);

inBothLayouts(
  "an old object is rolled back only with a review, and a merge by its revert",
  { files: twoStacks({}) },
  async (world) => {
    const pull = await applied(world, { "prod/database.tf": resource("database", "orders") });
    world.advance(5 * DAY);
    expect(await command(world, pull, "mira", "rollback")).toContain("more than an hour ago");
    pull.merge("mira");
    await world.settle();

    await command(world, pull, "tomas", "rollback");
    const revert = world.pulls.find(({ title }) => title === `Revert #${pull.number}`);
    expect(revert.comment).toContain(
      "`terraform_data.database` in `prod` is destroyed, with all that has been written to it",
    );
    expect(liveIn(world, "prod")).toEqual(["orders", "small"]);
    revert.approve("mira");
    await command(world, revert, "tomas", "apply");
    expect(liveIn(world, "prod")).toEqual(["small"]);
  },
);
