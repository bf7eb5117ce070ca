// Freezes that have a scope and an end.
import { expect } from "@jest/globals";
import { approved, dispatch, HOUR, inBothLayouts, landed, rebuild, serverStack, sweepAt } from "./steps.js";
import { config, server, stack, story, workflowFor } from "./story.js";

const dirs = { "prod*/*.tf": { tags: ["env:prod"] } };
const files = (settings) => ({ ...stack("dev"), ...stack("prod"), ...config({ dirs, ...settings }) });
const freeze = (world, text) => dispatch(world, "maya", `freeze ${text} --reason release`);

inBothLayouts("a freeze of some stacks lets the others apply", { files: files() }, async (world) => {
  expect((await freeze(world, "prod")).summary).toContain("The applies of `prod` are frozen");
  await landed(world, server("dev", "small"), "apply");
  expect(world.serverIn("dev")).toBe("small");

  const pull = await approved(world, server("prod", "small"));
  expect(await world.command(pull, "mira", "apply")).toContain("froze the applies of `prod`");
  expect(await world.command(pull, "maya", "apply prod --break-glass --reason outage")).toContain("froze");
  expect(world.serverIn("prod")).toBeUndefined();

  expect(await world.command(pull, "maya", "unfreeze dev")).toContain("No freeze covers `dev`");
  await world.command(pull, "maya", "unfreeze prod");
  await world.command(pull, "mira", "apply");
  expect(world.serverIn("prod")).toBe("small");
});

story("a stack that is added under a frozen tag is frozen too", { files: files() }, async (world) => {
  await freeze(world, "env:prod");
  const pull = await approved(world, serverStack("prod-eu"));
  expect(await world.command(pull, "mira", "apply")).toContain("froze the applies of `prod-eu`");
  await world.command(pull, "maya", "unfreeze prod-eu");
  await world.command(pull, "mira", "apply");
  expect(world.serverIn("prod-eu")).toBe("small");
  expect(await world.command(pull, "mira", "status")).toContain("froze the applies of `prod` at");
});

story("the freeze of every stack is lifted only as a whole", { files: files() }, async (world) => {
  await freeze(world, "");
  expect((await dispatch(world, "maya", "unfreeze dev")).summary).toContain("froze all applies");
  await freeze(world, "prod");
  await dispatch(world, "maya", "unfreeze");
  expect((await dispatch(world, "maya", "status")).summary).not.toContain("froze");
});

for (const stacks of ["", "prod"])
  story(`a freeze of ${stacks || "all"} ends by itself, with no sweep`, { files: files() }, async (world) => {
    const pull = await approved(world, server("prod", "small"));
    await freeze(world, `${stacks} --until 2h`);
    expect(pull.comment).toContain("until 2027-01-04 11:");
    world.clock.advance(HOUR);
    expect(await world.command(pull, "mira", "apply")).toContain("Wait for the freeze to end");
    world.clock.advance(HOUR);
    await world.command(pull, "mira", "apply");
    expect(world.serverIn("prod")).toBe("small");
  });

story("the same freeze again moves its end", { files: files() }, async (world) => {
  await freeze(world, "prod --until 2027-02-01");
  await freeze(world, "prod --until 1h");
  expect((await dispatch(world, "maya", "status")).summary).not.toContain("2027-02-01");
});

inBothLayouts("a merge waits for a freeze's end", { files: files({ mode: "after-merge" }) }, async (world) => {
  await freeze(world, "prod --until 2027-01-05");
  await landed(world, { ...server("dev", "small"), ...server("prod", "small") });
  expect([world.serverIn("dev"), world.serverIn("prod")]).toEqual(["small", undefined]);
  await sweepAt(world, "2027-01-04T23:00Z");
  expect(world.serverIn("prod")).toBeUndefined();
  await sweepAt(world, "2027-01-05T00:00Z");
  expect(world.serverIn("prod")).toBe("small");
  expect(world.issues).toEqual([]);
});

story("a frozen member holds up only its own stacks' line", { files: files({ mode: "train" }) }, async (world) => {
  await freeze(world, "prod");
  const frozen = await landed(world, server("prod", "small"), "queue");
  const free = await landed(world, server("dev", "small"), "queue");
  expect([frozen.state, free.state]).toEqual(["open", "merged"]);
  expect(frozen.comment).toContain("Frozen. Number 1 in line");
  await dispatch(world, "maya", "unfreeze prod");
  expect(frozen.state).toBe("merged");
});

story("a rebuild keeps a freeze's scope and end", { files: files() }, async (world) => {
  await freeze(world, "prod --until 2027-02-01");
  const pull = await approved(world, server("prod", "small"));
  await rebuild(world, pull);
  expect(await world.command(pull, "mira", "status")).toMatch(/froze the applies of `prod` .* until 2027-02-01/);
});

story(
  "each workflow freezes its own part",
  { files: files(), workflows: [workflowFor("dev"), workflowFor("prod")] },
  async (world) => {
    await world.sweep();
    const pull = await approved(world, server("prod", "small"));
    await world.command(pull, "maya", "freeze prod --reason release");
    expect(pull.replies.filter((text) => text.includes("planlock:reply"))).toEqual([
      expect.stringContaining("The applies of `prod` are frozen"),
    ]);
    expect(await world.command(pull, "mira", "apply")).toContain("froze");
  },
);
