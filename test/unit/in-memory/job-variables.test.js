// Only the job's own variables point a stack at another state, which no commit shows.
import { expect } from "@jest/globals";
import { backendByVariable } from "../../simulator/team/code.js";
import { config, planIdOn, server, story } from "./story.js";

const app = { "app/backend.tf": backendByVariable("first") };

async function repoint(world) {
  const pull = world.openPull(server("app", "small"));
  await world.settle();
  world.jobEnv.TF_VAR_state = "second";
  for (const attempt of ["first", "second"]) {
    await world.command(pull, "mira", "plan");
    expect([attempt, pull.gate.state]).toEqual([attempt, "failure"]);
  }
  expect(pull.comment).toMatch(/opens another state.*planlock abandon app/);
  return pull;
}

for (const [mode, example] of [
  ["before-merge", "one-job.yml"],
  ["before-merge", "split-jobs.yml"],
  ["after-merge", "one-job.yml"],
]) {
  const options = { files: { ...app, ...config({ mode }) }, example };
  story(`${mode}, ${example}: the gate is shut until the earlier state is abandoned`, options, async (world) => {
    const pull = await repoint(world);
    await world.command(pull, "maya", "abandon app --reason migrated");
    pull.approve("tomas");
    if (mode === "after-merge") pull.merge("mira");
    else pull.say("mira", "planlock apply");
    await world.settle();
    expect([world.serverIn("first"), world.serverIn("second")]).toEqual([undefined, "small"]);
  });
}

story("putting the variables back opens the gate, and leaves nothing to abandon", { files: app }, async (world) => {
  const pull = await repoint(world);
  delete world.jobEnv.TF_VAR_state;
  await world.command(pull, "mira", "plan");
  expect(await world.command(pull, "maya", "abandon app --reason migrated")).toContain("does not delete");
  pull.approve("tomas");
  await world.command(pull, "mira", "apply");
  expect([world.serverIn("first"), pull.gate.state]).toEqual(["small", "success"]);
});

story(
  "a branch's issue takes the same way on",
  { files: { ...app, ...config({ mode: "after-merge" }) } },
  async (world) => {
    await world.checkDrift();
    world.jobEnv.TF_VAR_state = "second";
    world.push(server("app", "small"));
    await world.settle();
    const [issue] = world.issues;
    expect(issue.body).toContain("planlock abandon app");
    await world.command(issue, "maya", "abandon app --reason migrated");
    await world.command(issue, "tomas", `apply ${planIdOn(issue)}`);
    expect([world.serverIn("second"), world.issues]).toEqual(["small", []]);
  },
);
