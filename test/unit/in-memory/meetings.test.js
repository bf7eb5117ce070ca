// Where features meet: sequences that once broke a promise in a simulated history.
import { expect } from "@jest/globals";
import { resource } from "../../simulator/team/code.js";
import { issuesOf, say } from "../../simulator/team/people.js";
import { scripted } from "./scripted.js";

const adds = (dir, name) => ({ [`${dir}/r_${name}.tf`]: resource(`r_${name}`, '"new"') });

/** Starts the next run, and kills its job at the first request after which `isReached` holds. */
async function killWhen(world, isReached) {
  const run = world.start(world.pending[0]);
  while (!isReached()) await world.advance(run.running[0], 1);
  run.running[0].kill();
  await world.advance(run.jobs.at(-1));
}

scripted("a pull request in line for a frozen train is told of the freeze", { mode: "train" }, async (world, team) => {
  const pull = await team.open(adds("net", "a"));
  await team.say(pull, "maya", "planlock freeze --reason release");
  pull.approve("tomas");
  await team.say(pull, "mira", "planlock queue");
  expect(pull.comment).toContain("`planlock unfreeze`");
  await team.say(pull, "maya", "planlock unfreeze");
  expect(pull.state).toBe("merged");
});

scripted(
  "one workflow's failed job is no check for another's apply",
  { layout: "a workflow for each directory" },
  async (world, team) => {
    const pull = await team.open({ ...adds("app", "a"), "net/fails_plan.tf": "not terraform\n" });
    pull.approve("tomas");
    await team.say(pull, "mira", "planlock apply");
    expect(world.cloud.live("app")).toHaveProperty(["terraform_data.r_a"]);
    expect(pull.gate.state).toBe("failure");
  },
);

scripted("a drift issue that a pull request keeps out says how it can give way", {}, async (world, team) => {
  const pull = await team.open(adds("app", "a"));
  for (const object of world.cloud.objects.values()) if (object.state === "app") object.value = "by hand";
  world.schedule(world.workflows.drift);
  await world.settle();
  const [issue] = issuesOf(world);
  const [apply] = /planlock apply \w{8}/.exec(issue.body);
  await team.say(issue, "tomas", apply);
  expect(issue.replies.at(-1)).toContain(`\`planlock unlock\` on #${pull.number}`);
  await team.say(pull, "mira", "planlock unlock");
  await team.say(issue, "tomas", apply);
  expect(issue.state).toBe("closed");
});

for (const layout of ["one job", "split jobs"]) {
  scripted(`an empty plan of a held stack ends the wait once (${layout})`, { layout }, async (world, team) => {
    await team.open(adds("net", "held"));
    const pull = await team.open({ ...adds("app", "own"), "net/notes.tf": "# Nothing to apply.\n" });
    expect(pull.comment).toContain("Plan: 1 to add");
  });

  scripted(
    `a train whose applied member is pushed to stops with an issue (${layout})`,
    { layout, mode: "train" },
    async (world, team) => {
      const pull = await team.open(adds("net", "a"));
      pull.approve("tomas");
      say(world, pull, "mira", "planlock queue");
      await world.finish(world.start(world.pending[0]));
      await killWhen(world, () => pull.gate.state === "success");
      await team.push(pull, adds("net", "b"));
      await world.sweep();
      expect(issuesOf(world).map(({ title }) => title)).toEqual(["The train into main has stopped"]);
    },
  );
}

scripted(
  "each workflow adopts its own stack of that name",
  { layout: "a workflow for each var file" },
  async (world, team) => {
    const left = await team.open(adds("app", "a"));
    left.approve("tomas");
    await team.say(left, "mira", "planlock apply");
    left.close("mira");
    const repair = await team.open(adds("app", "b"));
    await team.say(repair, "mira", "planlock adopt app");
    repair.approve("tomas");
    await team.say(repair, "mira", "planlock apply");

    expect(repair.gate.state).toBe("success");
    for (const state of ["app-dev", "app-prod"])
      expect(world.cloud.live(state)).not.toHaveProperty(["terraform_data.r_a"]);
  },
);
