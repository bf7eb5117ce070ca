// GitHub lets anybody approve the job of a run that planlock has started.
import { expect } from "@jest/globals";
import { approved, serverStack } from "./steps.js";
import { config, server, story } from "./story.js";

const split = (settings) => ({
  example: "split-jobs.yml",
  files: { ...serverStack("app"), ...serverStack("db"), ...config(settings) },
});
const review = (world, approver, preventsSelfReview = true) =>
  (world.hub.environments["prod-apply"] = { approver, preventsSelfReview });
const layered = split({ dirs: { db: {}, app: { when_modified: { depends_on: "dir:db" } } } });
const BOTH = { ...server("app", "large"), ...server("db", "large") };

story("whoever began an apply may not approve its next layer", layered, async (world) => {
  const pull = await approved(world, BOTH);
  review(world, "mira");
  expect(await world.command(pull, "mira", "apply")).toMatch(/`mira` both asked[^]*`prod-apply` prevents self-review/);
  expect([world.serverIn("db"), world.serverIn("app")]).toEqual(["large", undefined]);

  review(world, "tomas");
  await world.command(pull, "mira", "apply");
  expect(world.serverIn("app")).toBe("large");
});

for (const [who, ...approval] of [
  ["somebody else", "tomas"],
  ["the same person, where the environment allows it,", "mira", false],
]) {
  story(`${who} may approve the next layer`, layered, async (world) => {
    const pull = await approved(world, BOTH);
    review(world, ...approval);
    await world.command(pull, "mira", "apply");
    expect(world.serverIn("app")).toBe("large");
  });
}

story("whoever queued a train's only member may not approve it", split({ mode: "train" }), async (world) => {
  const pull = await approved(world, server("app", "large"));
  review(world, "mira");
  expect(await world.command(pull, "mira", "queue")).toMatch(/prevents self-review[^]*`planlock sweep`/);
  expect(world.serverIn("app")).toBeUndefined();

  review(world, "tomas");
  await world.command(pull, "mira", "sweep");
  expect(world.serverIn("app")).toBe("large");
});
