// With `enabled: false`, no gate stays green, no lock stays held, and a pull request can switch planlock on again.
import { expect } from "@jest/globals";
import { approved, landed, loseLedger, runWith, serverStack } from "./steps.js";
import { config, server, stack, story } from "./story.js";

for (const example of ["one-job.yml", "split-jobs.yml"]) {
  const setting = { files: serverStack("app"), example };

  story(`${example}: switching off closes gates, and switching on opens them`, setting, async (world) => {
    const pull = await approved(world, server("app", "large"), "plan");
    await world.command(pull, "mira", "apply");
    expect(pull.gate.state).toBe("success");
    world.push(config({ enabled: false }));
    await world.settle();
    expect(pull.gate).toMatchObject({ state: "failure", description: expect.stringContaining("switched off") });
    expect(await world.command(pull, "mira", "apply")).toContain("`enabled: false`");

    await landed(world, config({}));
    expect(pull.gate.state).toBe("success");
  });

  story(`${example}: while it is off, a close frees its locks and nothing new begins`, setting, async (world) => {
    const first = await approved(world, server("app", "large"));
    world.push(config({ enabled: false }));
    const second = await approved(world, server("app", "huge"));
    expect([second.gate, second.comment]).toEqual([undefined, undefined]);
    first.close("mira");
    await world.settle();
    expect(first.comment).toMatch(/closed/i);
  });
}

story(
  "the merges from while it was off are applied afterwards",
  { files: { ...stack("app"), ...config({ mode: "after-merge" }) } },
  async (world) => {
    await landed(world, server("app", "small"));
    const pull = await approved(world, server("app", "large"));
    world.hub.settings.requiredStatuses = [];
    world.push(config({ mode: "after-merge", enabled: false }));
    pull.merge("mira");
    await world.settle();
    expect(world.serverIn("app")).toBe("small");
    await landed(world, config({ mode: "after-merge" }));
    expect([world.serverIn("app"), world.issues]).toEqual(["large", []]);
  },
);

const afterMerge = { ...stack("app"), ...config({ mode: "after-merge" }) };

story("the sweep shuts gates if the run for switching off died", { files: afterMerge }, async (world) => {
  const pull = await approved(world, server("app", "small"));
  world.push(config({ mode: "after-merge", enabled: false }));
  await runWith(world, "dies before a write");
  await world.sweep();
  expect(pull.gate.state).toBe("failure");
});

story("a lost ledger can be rebuilt while planlock is off", { files: stack("app") }, async (world) => {
  await approved(world, server("app", "small"));
  world.push(config({ enabled: false }));
  await world.settle();
  loseLedger(world);
  const on = await approved(world, config({}));
  expect(on.replies.at(-1)).toContain("planlock rebuild");
  expect(await world.command(on, "maya", "rebuild --reason lost")).toContain("is rebuilt");
});

story(
  "the change that switches on gets its gate after its run died",
  { files: { ...stack("app"), ...config({ enabled: false }) } },
  async (world) => {
    const on = world.openPull(config({}));
    await runWith(world, "dies before a write");
    await world.sweep();
    await world.command(on, "mira", "plan");
    expect(on.gate?.state).toBe("success");
  },
);

const off = { ...serverStack("app"), ...config({ enabled: false }) };

story("a typo in the file that was to switch on is named, and not taken for off", { files: off }, async (world) => {
  world.push(config({ automerg: true }));
  await world.settle();
  for (const scheduled of ["checkDrift", "sweep"]) {
    await world[scheduled]();
    expect(world.runs.at(-1).jobs[0].step.outputs).toMatchObject({
      result: "error",
      summary: expect.stringContaining("automerg"),
    });
  }
  const pull = await approved(world, server("app", "large"));
  expect(pull.gate).toMatchObject({ state: "error", description: expect.stringContaining("automerg") });
  expect(await world.command(pull, "mira", "apply")).toContain("automerg");

  expect((await approved(world, config({}))).gate.state).toBe("success");
});
