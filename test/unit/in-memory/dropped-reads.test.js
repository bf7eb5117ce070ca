// Only a stack's `terraform_remote_state` tells where its secrets came from, and an apply drops that before any object.
import { expect } from "@jest/globals";
import { Random } from "../../simulator/random.js";
import { Fault } from "../../simulator/runner/fault.js";
import { reader, resource, secretOutput } from "../../simulator/team/code.js";
import { start } from "./day-two.js";
import { settleWith } from "./steps.js";
import { config, planIdOn, server, stack, story } from "./story.js";

const files = { ...stack("app"), ...stack("net"), ...config({}) };

async function land(world, edits, stacks = [""]) {
  const pull = world.openPull(edits);
  await world.settle();
  for (const name of stacks) {
    pull.approve("tomas");
    await world.command(pull, "tomas", `apply ${name}`);
  }
  pull.merge("mira");
  await world.settle();
}

story("a secret that a failed apply has left in an object is not shown", { files }, async (world) => {
  await land(world, { "net/secret.tf": secretOutput });
  await land(world, { "app/reads.tf": reader("reads_net", "net", "password") });
  const secret = world.cloud.live("app")["terraform_data.reads_net"];
  expect(secret).toMatch(/^SECRET-/);

  const pull = world.openPull({ "app/reads.tf": null, ...server("app", "small") });
  await world.settle();
  pull.approve("tomas");
  pull.say("tomas", "planlock apply");
  await world.finish(world.start(world.pending.at(-1), { fault: new Fault("is refused by the cloud", new Random(1)) }));
  await world.command(pull, "tomas", "plan app --target terraform_data.server --replace terraform_data.server");
  pull.approve("tomas");
  await world.command(pull, "tomas", "apply");
  expect(pull.comment).toContain("Only a targeted part");
  await world.command(pull, "tomas", "plan");

  expect(pull.comment).toMatch(/1 to destroy[^]*shows no values/);
  const logs = world.runs.flatMap(({ jobs }) => jobs.flatMap(({ log }) => log));
  expect([pull.comment, ...logs].join("\n")).not.toContain(secret);

  pull.approve("tomas");
  await world.command(pull, "tomas", "apply");
  pull.merge("mira");
  const next = world.openPull(server("app", "large"));
  await world.settle();
  expect(next.comment).toContain('"small" -> "large"');
});

story("nor is one that a cancelled destroy has left", { files }, async (world) => {
  await land(world, { "net/secret.tf": secretOutput });
  await land(world, { "app/reads.tf": reader("reads_net", "net", "password"), "app/a.tf": resource("a", '"1"') });
  const secret = world.cloud.live("app")["terraform_data.reads_net"];
  const run = await start(world, "run app --destroy");
  run.say("tomas", `planlock apply ${planIdOn(run)}`);
  await settleWith(world, "is cancelled in an apply");

  const pull = world.openPull({ "app/reads.tf": null });
  await world.settle();
  const logs = world.runs.flatMap(({ jobs }) => jobs.flatMap(({ log }) => log));
  expect(pull.comment).toContain("1 to destroy");
  expect([pull.comment, ...logs].join("\n")).not.toContain(secret);
});
