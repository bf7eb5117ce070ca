// Schedules that park dev over the weekend. Each story begins on a Monday.
import { expect } from "@jest/globals";
import * as code from "../../simulator/team/code.js";
import { amendTip, approved, dispatch, extra, inBothLayouts, landed, serverStack, sweepAt } from "./steps.js";
import { config, planIdOn, server, stack, story } from "./story.js";

const WEEKENDS = { tag_query: "env:dev", down: "0 20 * * 5", up: "0 6 * * 1", timezone: "Europe/Berlin" };
const [FRIDAY, SATURDAY, MONDAY] = ["2027-01-08T19:00Z", "2027-01-09T12:00Z", "2027-01-11T05:00Z"];
const dirs = { dev: { tags: ["env:dev"] }, net: { tags: ["env:dev"] } };
const settings = (more) => config({ dirs, schedules: [WEEKENDS], ...more });
const files = { ...stack("dev"), ...stack("prod"), ...settings() };
const deploy = (world, more) =>
  landed(world, { ...server("dev", "small"), ...server("prod", "small"), ...more }, "apply");
const lastSweep = (world) =>
  world.runs.findLast(({ event }) => event.name === "schedule").jobs.at(-1).step.outputs.summary;

inBothLayouts("dev is parked on Friday and restored on Monday", { files }, async (world) => {
  await deploy(world);
  await sweepAt(world, "2027-01-08T18:59Z");
  expect(world.serverIn("dev")).toBe("small");
  await sweepAt(world, SATURDAY);
  expect([world.serverIn("dev"), world.serverIn("prod")]).toEqual([undefined, "small"]);
  await world.checkDrift();
  expect((await dispatch(world, "mira", "status")).summary).toContain("`dev` is parked by a schedule");

  await sweepAt(world, MONDAY);
  expect(world.serverIn("dev")).toBe("small");
  expect(world.hub.issues.filter(({ isPull }) => !isPull)).toEqual([]);
  await sweepAt(world, "2027-01-15T19:00Z");
  expect(world.serverIn("dev")).toBeUndefined();
});

story("a restore applies the parked commit, not what was pushed since", { files }, async (world) => {
  await deploy(world);
  await sweepAt(world, FRIDAY);
  world.push(server("dev", "pushed"));
  await sweepAt(world, MONDAY);
  expect(world.serverIn("dev")).toBe("small");
  await world.checkDrift();
  expect(world.issues.map(({ body }) => body)).toEqual([expect.stringContaining("pushed")]);
});

story("code that was never applied is not parked, which would apply it", { files }, async (world) => {
  await deploy(world);
  world.push(server("dev", "pushed"));
  await sweepAt(world, FRIDAY);
  expect(world.serverIn("dev")).toBe("small");
  await sweepAt(world, SATURDAY);
  expect(lastSweep(world)).toContain("its code is not known to be applied");

  const [drift] = world.issues;
  await world.command(drift, "tomas", `apply ${planIdOn(drift)}`);
  await world.sweep();
  expect(world.serverIn("dev")).toBeUndefined();
});

story("a stack that the ledger has no record of is checked, and then parked", { files }, async (world) => {
  await deploy(world);
  await world.sweep();
  world.hub.repository.setRef("refs/planlock/ledger", undefined);
  await sweepAt(world, FRIDAY);
  expect([world.serverIn("dev"), world.issues]).toEqual([undefined, []]);
});

story("a restore that would do more than create waits for an approval", { files }, async (world) => {
  await deploy(world);
  const state = structuredClone(world.cloud.state("dev"));
  const { id } = state.resources["terraform_data.server"];
  const object = world.cloud.objects.get(id);
  await sweepAt(world, FRIDAY);
  // Somebody has applied from a laptop.
  world.cloud.states.set("dev", { ...state, serial: 99 });
  world.cloud.objects.set(id, { ...object, value: "by hand" });

  await sweepAt(world, MONDAY);
  const [issue] = world.issues;
  expect([issue.title, world.serverIn("dev")]).toEqual(["A schedule could not restore dev", "by hand"]);
  await world.command(issue, "tomas", `apply ${planIdOn(issue)}`);
  expect([issue.state, world.serverIn("dev")]).toEqual(["closed", "small"]);
});

story("a locked stack is parked once it is free", { files }, async (world) => {
  await deploy(world);
  const pull = await approved(world, extra("dev"));
  await sweepAt(world, FRIDAY);
  expect(lastSweep(world)).toContain(`#${pull.number} has its lock`);
  pull.close("mira");
  await sweepAt(world, SATURDAY);
  expect(world.serverIn("dev")).toBeUndefined();
});

story("a freeze holds a schedule back", { files }, async (world) => {
  await deploy(world);
  await dispatch(world, "maya", "freeze dev --reason demo");
  await sweepAt(world, FRIDAY);
  expect([world.serverIn("dev"), lastSweep(world)]).toEqual(["small", expect.stringContaining("froze")]);
});

story("what somebody brings back early stays up, and what somebody parks stays down", { files }, async (world) => {
  const run = async (text) => {
    await dispatch(world, "mira", text);
    await world.command(world.issues[0], "tomas", `apply ${planIdOn(world.issues[0])}`);
  };
  await deploy(world);
  await sweepAt(world, FRIDAY);
  await run("run dev");
  await sweepAt(world, SATURDAY);
  expect(world.serverIn("dev")).toBe("small");
  await run("run dev --destroy");
  await sweepAt(world, MONDAY);
  expect(world.serverIn("dev")).toBeUndefined();
});

story("removing a schedule restores what it has parked", { files }, async (world) => {
  await deploy(world);
  await sweepAt(world, FRIDAY);
  await landed(world, settings({ schedules: [] }));
  await sweepAt(world, SATURDAY);
  expect(world.serverIn("dev")).toBe("small");
});

story("a parking whose job comes only on Monday is dropped", { files }, async (world) => {
  await deploy(world);
  world.clock.ms = Date.parse(FRIDAY);
  world.schedule(world.workflows.main);
  await world.finish(world.start(world.pending[0]));
  world.clock.ms = Date.parse(MONDAY);
  await world.settle();
  expect([world.serverIn("dev"), (await dispatch(world, "mira", "status")).summary]).toEqual([
    "small",
    expect.stringContaining("No stack is locked"),
  ]);
});

story("a lost wake-up is sent again", { files }, async (world) => {
  await deploy(world);
  world.clock.ms = Date.parse(FRIDAY);
  world.schedule(world.workflows.main);
  await world.finish(world.start(world.pending[0]));
  world.pending.length = 0;
  await world.sweep();
  expect(world.serverIn("dev")).toBeUndefined();
});

story("a parked commit that a force push has dropped is left to a person", { files }, async (world) => {
  await deploy(world);
  await sweepAt(world, FRIDAY);
  amendTip(world, { "README.md": "" });
  await sweepAt(world, MONDAY);
  expect(lastSweep(world)).toContain("`planlock run dev`");
});

const NET = { ...serverStack("net"), "net/output.tf": code.output("out") };
const readsNet = (dir) => ({ [`${dir}/reads_net.tf`]: code.reader("reads_net", "net", "shared") });

story("a stack that prod reads stays up", { files }, async (world) => {
  await deploy(world, NET);
  await landed(world, readsNet("prod"), "apply");
  await sweepAt(world, FRIDAY);
  expect([world.serverIn("dev"), world.serverIn("net")]).toEqual([undefined, "small"]);
  expect(lastSweep(world)).toContain("it is read by `prod`");
});

for (const github_environment of [undefined, "network"])
  inBothLayouts(
    `a chain goes down and up in order${github_environment ? ", across GitHub environments" : ""}`,
    { files: { ...files, ...settings({ dirs: { ...dirs, net: { ...dirs.net, github_environment } } }) } },
    async (world) => {
      await deploy(world, NET);
      await landed(world, readsNet("dev"), "apply");
      await sweepAt(world, FRIDAY);
      expect([world.cloud.live("dev"), world.cloud.live("net")]).toEqual([{}, {}]);
      await sweepAt(world, MONDAY);
      expect([world.cloud.live("dev")["terraform_data.reads_net"], world.issues]).toEqual(["out", []]);
    },
  );

for (const mode of ["before-merge", "after-merge"])
  for (const [how, before] of [
    ["a schedule", { schedules: [] }],
    ["a tag", { dirs: {} }],
  ])
    inBothLayouts(
      `a pull request that adds ${how} shows what will be destroyed, in ${mode} mode`,
      { files: { ...files, ...settings({ mode, ...before }) } },
      async (world) => {
        await landed(
          world,
          { ...server("dev", "small"), ...server("prod", "small") },
          mode === "before-merge" && "apply",
        );
        const pull = await approved(world, settings({ mode }));
        expect(pull.comment).toMatch(/a schedule destroys `dev` at `0 20 \* \* 5`.*\n\n- `terraform_data.server`/);
        expect(pull.comment).not.toContain("`prod`");
        expect(pull.gate.state).toBe("success");
      },
    );
