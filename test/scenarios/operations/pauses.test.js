import { expect } from "@jest/globals";
import { command, inBothLayouts, liveIn, open, resource, sweep, twoStacks } from "./layouts.js";

const windows = [{ tag_query: "dir:prod", allow: "0 9 * * 1-4", duration: "8h", timezone: "Europe/Berlin" }];

/** The last Sunday of March in the year after next, on which Berlin changes to summer time. */
function changeToSummerTime() {
  const end = new Date(Date.UTC(new Date().getUTCFullYear() + 2, 2, 31));
  return end.setUTCDate(31 - end.getUTCDay());
}

inBothLayouts(
  "a merge waits for a freeze, and for a window across summer time",
  { files: twoStacks({ mode: "after-merge", windows }) },
  async (world) => {
    const sunday = changeToSummerTime();
    const moveTo = (hours) => world.advance(sunday + hours * 3_600_000 - world.hub.clock.now());
    const live = () => [...liveIn(world, "dev"), ...liveIn(world, "prod")];
    moveTo(-36);
    const large = resource("server", "large");
    const pull = await open(world, { "dev/server.tf": large, "prod/server.tf": large });
    await command(world, pull, "maya", "freeze dev --until 2h --reason demo");
    pull.approve("tomas");
    pull.merge("mira");
    await world.settle();
    expect(live()).toEqual(["small", "small"]);
    // Nine in Berlin is 08:00 UTC until that Sunday.
    expect(world.issues[0].body).toMatch(/It next opens at [\d-]+ 07:00 UTC/);

    moveTo(30.75);
    await sweep(world);
    expect(live()).toEqual(["large", "small"]);
    moveTo(31);
    await sweep(world);
    expect([...live(), world.issues[0].state]).toEqual(["large", "large", "closed"]);
  },
);
