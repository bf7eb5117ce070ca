// Windows, which allow or deny applies by the calendar. Each story begins on a Monday at 10:00 in Berlin.
import { expect } from "@jest/globals";
import { approved, failing, holdBefore, inBothLayouts, landed, sweepAt } from "./steps.js";
import { config, planIdOn, server, stack, story } from "./story.js";

const TUESDAYS = { tag_query: "env:prod", allow: "0 9 * * 2", duration: "8h", timezone: "Europe/Berlin" };
const OPENS = "It next opens at 2027-01-05 08:00 UTC";
const settings = (more) => config({ dirs: { prod: { tags: ["env:prod"] } }, windows: [TUESDAYS], ...more });
const files = (more) => ({ ...stack("dev"), ...stack("prod"), ...settings(more) });

inBothLayouts("an apply is refused until its window opens", { files: files() }, async (world) => {
  const pull = await approved(world, server("prod", "small"));
  expect(pull.comment).toContain(OPENS);
  expect(await world.command(pull, "mira", "apply")).toContain(OPENS);
  expect(world.serverIn("prod")).toBeUndefined();
  await sweepAt(world, "2027-01-05T08:00Z");
  expect(pull.comment).not.toContain("window");
  await world.command(pull, "mira", "apply");
  expect(world.serverIn("prod")).toBe("small");
});

story("a window that closes while the apply is prepared stops the claim", { files: files() }, async (world) => {
  world.clock.ms = Date.parse("2027-01-05T15:30Z");
  const pull = await approved(world, server("prod", "small"));
  pull.say("mira", "planlock apply");
  await holdBefore(world, "blob/upload");
  world.clock.ms = Date.parse("2027-01-05T16:00Z");
  await world.settle();
  expect(pull.replies.at(-1)).toContain("It next opens at 2027-01-12 08:00 UTC");
  expect(world.serverIn("prod")).toBeUndefined();
});

inBothLayouts("breaking glass passes a window", { files: files() }, async (world) => {
  const pull = await approved(world, server("prod", "small"));
  await world.command(pull, "maya", "apply prod --break-glass --reason outage");
  expect(world.serverIn("prod")).toBe("small");
});

for (const [how, edit] of [
  ["removing it", { windows: [] }],
  ["dropping its tag", { dirs: {} }],
])
  for (const mode of ["before-merge", "after-merge"])
    story(`a change cannot pass a window by ${how}, in ${mode} mode`, { files: files({ mode }) }, async (world) => {
      const edits = { ...server("prod", "small"), ...settings({ mode, ...edit }) };
      if (mode === "after-merge") await landed(world, edits);
      else await approved(world, edits).then((pull) => world.command(pull, "mira", "apply"));
      expect(world.serverIn("prod")).toBeUndefined();
    });

inBothLayouts("a merge waits for its window", { files: files({ mode: "after-merge" }) }, async (world) => {
  await landed(world, { ...server("dev", "small"), ...server("prod", "small") });
  expect([world.serverIn("dev"), world.serverIn("prod")]).toEqual(["small", undefined]);
  expect(world.issues[0].body).toContain(OPENS);
  expect(world.runs.flatMap(({ jobs }) => jobs).filter(({ state }) => state !== "success")).toEqual([]);

  const runs = world.runs.length;
  await sweepAt(world, "2027-01-05T07:45Z");
  expect(world.runs).toHaveLength(runs + 1);
  // By now the plan is too old, and is made again.
  await sweepAt(world, "2027-01-05T12:00Z");
  expect(world.serverIn("prod")).toBe("small");
  expect(world.issues).toEqual([]);
});

inBothLayouts("a train waits for its window", { files: files({ mode: "train" }) }, async (world) => {
  const pull = await landed(world, server("prod", "small"), "queue");
  expect(pull.comment).toContain(OPENS);
  await sweepAt(world, "2027-01-05T08:00Z");
  expect([pull.state, world.serverIn("prod")]).toEqual(["merged", "small"]);
});

story("a train goes once its window is removed", { files: files({ mode: "train" }) }, async (world) => {
  const pull = await landed(world, server("prod", "small"), "queue");
  world.push(settings({ mode: "train", windows: [] }));
  await world.sweep();
  expect(pull.state).toBe("merged");
});

story(
  "a drift issue's apply keeps to the window",
  { files: { ...files(), ...server("prod", "small") } },
  async (world) => {
    await world.checkDrift();
    const [issue] = world.issues;
    expect(await world.command(issue, "tomas", `apply ${planIdOn(issue)}`)).toContain(OPENS);
    await world.command(issue, "maya", `apply ${planIdOn(issue)} --break-glass --reason outage`);
    expect(world.serverIn("prod")).toBe("small");
  },
);

story("an automatic rollback outlasts its window", { files: files({ rollback: { auto: true } }) }, async (world) => {
  world.clock.ms = Date.parse("2027-01-05T15:50Z");
  const pull = await approved(world, { ...server("prod", "small"), ...failing("prod") });
  pull.say("mira", "planlock apply");
  await holdBefore(world, "cloud/write");
  world.clock.ms = Date.parse("2027-01-05T16:05Z");
  await world.settle();
  expect(pull.replies.join()).toContain("Rolled back");
});
