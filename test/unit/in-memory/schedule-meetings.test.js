// Where schedules meet failures, locks, pushes and other workflows.
import { expect } from "@jest/globals";
import { approved, dispatch, extra, landed, serverStack, settleWith, sweepAt, without, rebuild } from "./steps.js";
import { server, stack, story, workflowFor } from "./story.js";
import {
  FRIDAY,
  SATURDAY,
  MONDAY,
  dirs,
  settings,
  filesWith,
  files,
  NET,
  READS_NET,
  deploy,
  status,
  approve,
  start,
} from "./day-two.js";

/** Friday's parking destroys the server, and fails at `terraform_data.a`. Returns its issue. */
async function failToPark(world) {
  await deploy(world, extra("dev"));
  world.clock.ms = Date.parse(FRIDAY);
  world.schedule(world.workflows.main);
  await settleWith(world, "is refused by the cloud");
  expect(world.issues[0].body).toContain("`planlock plan` to see what is left");
  return world.issues[0];
}

story("`plan` on a failed parking destroys nothing once the schedule is gone", { files }, async (world) => {
  const issue = await failToPark(world);
  await landed(world, settings({ schedules: [] }));
  await sweepAt(world, MONDAY);
  await world.command(issue, "mira", "plan");
  expect(world.cloud.live("dev")).toHaveProperty(["terraform_data.a"]);
});

story("a push after a failed parking is not restored without a review", { files }, async (world) => {
  const issue = await failToPark(world);
  world.push(server("dev", "pushed"));
  await world.command(issue, "mira", "plan");
  if (issue.state === "open") await approve(world, issue);
  await sweepAt(world, MONDAY);
  expect(world.serverIn("dev")).not.toBe("pushed");
});

story("a pull request on a parked reader does not keep its upstream down", { files }, async (world) => {
  await deploy(world, NET);
  await landed(world, READS_NET, "apply");
  await sweepAt(world, FRIDAY);
  const pull = await approved(world, extra("dev"));
  expect(pull.comment).toContain("The plan of `dev` failed");
  await sweepAt(world, MONDAY);
  await world.sweep();
  expect(world.serverIn("net")).toBe("small");
});

story("a lock on one parked stack keeps no other down", { files }, async (world) => {
  await deploy(world, NET);
  await sweepAt(world, FRIDAY);
  await approved(world, extra("dev"));
  await sweepAt(world, MONDAY);
  await world.sweep();
  expect(world.serverIn("net")).toBe("small");
});

story("what a person parked and brings back on Saturday stays up", { files }, async (world) => {
  await deploy(world);
  await approve(world, await start(world, "run dev --destroy"));
  await sweepAt(world, SATURDAY);
  await approve(world, await start(world, "run dev"));
  expect(world.serverIn("dev")).toBe("small");
  await world.sweep();
  expect(world.serverIn("dev")).toBe("small");
});

story("a parked stack takes no targeted run", { files }, async (world) => {
  await deploy(world, extra("dev"));
  await sweepAt(world, FRIDAY);
  expect((await dispatch(world, "mira", "run dev --target terraform_data.a")).summary).toContain("`dev` is parked");
  await sweepAt(world, MONDAY);
  expect(world.serverIn("dev")).toBe("small");
});

story(
  "a reader in another workflow is restored after its upstream",
  {
    files: { ...stack("dev"), ...NET, ...READS_NET, ...settings() },
    workflows: [workflowFor("dev"), workflowFor("net")],
  },
  async (world) => {
    await world.sweep();
    await approve(world, await start(world, "run net"));
    await landed(world, server("dev", "small"), "apply");
    await sweepAt(world, FRIDAY);
    await world.sweep();
    expect(world.cloud.objects.size).toBe(0);
    await sweepAt(world, MONDAY);
    await world.sweep();
    expect([world.serverIn("net"), world.serverIn("dev"), world.issues.length]).toEqual(["small", "small", 0]);
  },
);

story("a parked stack that a push renames keeps no other down", { files }, async (world) => {
  await deploy(world, NET);
  await sweepAt(world, FRIDAY);
  const renamed = settings({ dirs: { net: dirs.net, test: dirs.dev } });
  world.push({ ...without(serverStack("dev")), ...serverStack("test", "small", "dev"), ...renamed });
  await sweepAt(world, MONDAY);
  await world.sweep();
  expect(world.serverIn("net")).toBe("small");
});

story("`unfreeze` starts a restore that waits", { files }, async (world) => {
  await deploy(world);
  await sweepAt(world, FRIDAY);
  await dispatch(world, "maya", "freeze --reason audit");
  await sweepAt(world, MONDAY);
  await dispatch(world, "maya", "unfreeze");
  expect(world.serverIn("dev")).toBe("small");
});

story("a parked stack that is deleted is no longer listed", { files }, async (world) => {
  await deploy(world);
  await sweepAt(world, FRIDAY);
  (await approved(world, without(serverStack("dev")), "destroy dev")).merge("mira");
  await sweepAt(world, MONDAY);
  expect(await status(world)).not.toContain("parked");
});

story("an unapproved run is told that a restore waits for it", { files }, async (world) => {
  await deploy(world);
  await sweepAt(world, FRIDAY);
  const issue = await start(world, "run dev");
  await sweepAt(world, MONDAY);
  expect(await status(world)).toContain("waits for `dev`");
  await world.command(issue, "mira", "unlock");
  expect(world.serverIn("dev")).toBe("small");
});

const HOOK = { type: "webhook", url_env: "HOOK_URL", secret_env: "HOOK_SECRET", events: ["applied"] };
story("a notification says that a stack is parked", { files: filesWith({ notifications: [HOOK] }) }, async (world) => {
  await deploy(world);
  await sweepAt(world, FRIDAY);
  expect(await status(world)).not.toContain("`dev` runs");
  await sweepAt(world, MONDAY);
  expect(
    world.receivers
      .at("HOOK_URL")
      .slice(-2)
      .map(({ data }) => [data.parks, data.text]),
  ).toEqual([
    [true, expect.stringContaining("A schedule parked `dev`")],
    [false, expect.stringContaining("A schedule restored `dev`")],
  ]);
});

story("a parking whose check is skipped is left to the next sweep", { files }, async (world) => {
  await deploy(world, NET);
  // The rebuilt ledger does not know that the code of `dev` is applied, and its upstream is then dirty.
  await rebuild(world, await landed(world, READS_NET, "apply"));
  await world.command(await approved(world, extra("net")), "mira", "apply");
  const before = world.runs.length;
  await sweepAt(world, FRIDAY);
  expect(world.runs.length - before).toBeLessThan(5);
});

for (const [how, cancel] of [
  ["`unlock`", (world, issue) => world.command(issue, "mira", "unlock")],
  ["closing its issue", (_, issue) => issue.close("mira")],
])
  story(`a schedule's restore that is cancelled by ${how} is not begun again`, { files }, async (world) => {
    await deploy(world);
    const [stateWhileUp, objectsWhileUp] = [world.cloud.state("dev"), structuredClone(world.cloud.objects)];
    await sweepAt(world, FRIDAY);
    // Somebody brings the server back from a laptop, with another value, so the restore would do more than create.
    world.cloud.states.set("dev", { ...stateWhileUp, serial: 9 });
    world.cloud.objects = objectsWhileUp;
    for (const object of objectsWhileUp.values()) if (object.state === "dev") object.value = "by hand";
    await sweepAt(world, MONDAY);
    const issue = world.issues.find(({ title }) => title.startsWith("A schedule"));
    expect(issue.body).toContain("stays parked until `planlock run dev`");
    await cancel(world, issue);
    for (let sweeps = 0; sweeps < 2; sweeps++) await world.sweep();
    expect([issue.state, world.issues]).toMatchObject([
      "closed",
      [{ title: "The state of dev was written outside planlock" }],
    ]);
    await approve(world, await start(world, "run dev"));
    expect(world.serverIn("dev")).toBe("small");
  });

for (const [mode, command] of [
  ["before-merge", ""],
  ["after-merge", ""],
  ["train", "queue"],
])
  story(
    `an object that a merge removes from a parked stack is not restored, in ${mode} mode`,
    { files: filesWith({ mode }) },
    async (world) => {
      await deploy(world, {}, mode === "before-merge" ? "apply" : command);
      await sweepAt(world, FRIDAY);
      expect(world.serverIn("dev")).toBeUndefined();
      const pull = await landed(world, without(server("dev", "small")));
      expect(pull.state).toBe("merged");
      await sweepAt(world, MONDAY);
      expect(world.serverIn("dev")).toBeUndefined();
      expect(await status(world)).not.toContain("parked");
    },
  );

story(
  "a parked stack that a push deletes is not said to run, in after-merge mode",
  { files: filesWith({ mode: "after-merge" }) },
  async (world) => {
    await deploy(world, {}, "");
    await sweepAt(world, FRIDAY);
    world.push(without(serverStack("dev")));
    await world.settle();
    expect(`${await status(world)} ${world.issues[0]?.body}`).not.toMatch(/`dev` runs|still exists/);
  },
);
