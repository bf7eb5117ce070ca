// A merge group may wait long for other checks, so its gate is taken back when its evidence goes.
import { expect } from "@jest/globals";
import { approved, landed, loseLedger, rebuild } from "./steps.js";
import { config, server, stack, story } from "./story.js";

for (const example of ["one-job.yml", "split-jobs.yml"]) {
  story(`${example}: a rollback fails the group`, { files: stack("app"), example }, async (world) => {
    const pull = await approved(world, server("app", "small"));
    await world.command(pull, "mira", "apply");
    const group = pull.enqueue("mira");
    await world.settle();
    expect(group.gate.state).toBe("success");
    await world.command(pull, "mira", "rollback");
    expect([world.serverIn("app"), group.gate.state]).toEqual([undefined, "failure"]);
  });

  const files = { ...stack("app"), ...config({ mode: "after-merge" }) };
  story(`${example}: so does the end of the mode that would apply it`, { files, example }, async (world) => {
    const group = (await approved(world, server("app", "small"))).enqueue("mira");
    world.push({ "README.md": "Hello" });
    await world.settle();
    expect(group.gate.state).toBe("success");
    world.push(config({}));
    await world.settle();
    expect(group.gate.state).toBe("failure");
  });

  story(`${example}: a rollback between the plan and the verdict`, { files: stack("app"), example }, async (world) => {
    const pull = await approved(world, server("app", "small"));
    await world.command(pull, "mira", "apply");
    const group = pull.enqueue("mira");
    const run = await overtakeAfterPlan(world, () => pull.say("mira", "planlock rollback"));
    expect([world.serverIn("app"), group.gate.state, failureOf(run)]).toEqual([undefined, "failure", "failure"]);
  });

  story(`${example}: a new mode between the plan and the verdict`, { files, example }, async (world) => {
    const group = (await approved(world, server("app", "small"))).enqueue("mira");
    const run = await overtakeAfterPlan(world, () => world.push(config({})));
    expect([group.gate.state, failureOf(run)]).toEqual(["failure", "failure"]);
  });

  story(
    `${example}: what was applied before \`after-merge\` began`,
    { files: stack("app"), example },
    async (world) => {
      const pull = await approved(world, server("app", "small"));
      await world.command(pull, "mira", "apply");
      world.push(config({ mode: "after-merge" }));
      await world.settle();
      const group = pull.enqueue("mira");
      await world.settle();
      expect(group.gate.state).toBe("success");
    },
  );
}

const failureOf = ({ jobs }) => jobs.find(({ state }) => state !== "success")?.state;

/** Holds the group's run once it has planned, until the runs that `act` starts have ended. */
async function overtakeAfterPlan(world, act) {
  const run = world.start(world.pending.find(({ event }) => event.name === "merge_group"));
  while (run.running[0].next?.operation !== "blob/upload") await world.advance(run.running[0], 1);
  act();
  while (world.pending.length > 0) await world.finish(world.start(world.pending[0]));
  await world.settle();
  return run;
}

const afterMerge = { ...stack("app"), ...config({ mode: "after-merge" }) };

story(
  "another pull request's apply fails a group",
  { files: { ...stack("app"), ...config({ locks: { take: "on-apply" } }) } },
  async (world) => {
    await landed(world, server("app", "small"), "apply");
    const pull = await approved(world, { "app/note.tf": "# note\n" });
    const group = pull.enqueue("mira");
    await world.command(await approved(world, server("app", "large")), "mira", "apply");
    await world.sweep();
    expect([pull.gate.state, group.gate.state]).toEqual(["pending", "failure"]);
  },
);

story("so does one after a forced unlock", { files: stack("app") }, async (world) => {
  const pull = await approved(world, server("app", "small"));
  await world.command(pull, "mira", "apply");
  const group = pull.enqueue("mira");
  const urgent = await approved(world, server("app", "large"));
  await world.command(pull, "maya", "unlock --force --reason urgent");
  urgent.approve("tomas");
  await world.command(urgent, "mira", "apply");
  await world.sweep();
  expect([world.serverIn("app"), group.gate.state]).toEqual(["large", "failure"]);
});

story("so does switching off", { files: afterMerge }, async (world) => {
  const pull = await approved(world, server("app", "small"));
  const group = pull.enqueue("mira");
  await world.settle();
  world.push(config({ mode: "after-merge", enabled: false }));
  await world.sweep();
  expect([pull.gate.state, group.gate.state]).toEqual(["failure", "failure"]);
});

story("so does a rebuild", { files: stack("app") }, async (world) => {
  const pull = await approved(world, server("app", "small"), "lock");
  await world.command(pull, "mira", "apply");
  const group = pull.enqueue("mira");
  await world.sweep();
  expect(group.gate.state).toBe("success");
  await rebuild(world, pull);
  expect(group.gate.state).toBe("failure");
});

story("and the sweep, where a lost ledger needs no rebuild", { files: afterMerge }, async (world) => {
  const group = (await approved(world, server("app", "small"))).enqueue("mira");
  await world.settle();
  loseLedger(world);
  world.push(config({}));
  await world.sweep();
  expect(group.gate.state).toBe("failure");
});
