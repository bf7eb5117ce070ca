// A new step may choose another state, so the stack's key is a guess until its plan has opened the state.
import { expect } from "@jest/globals";
import { Random } from "../../simulator/random.js";
import { Fault } from "../../simulator/runner/fault.js";
import { reader, secretOutput } from "../../simulator/team/code.js";
import { setSteps } from "../../simulator/team/edits.js";
import { approved, landed, pushTo, runWith } from "./steps.js";
import { config, server, stack, story } from "./story.js";

const files = { ...stack("app"), ...stack("net"), ...config({}) };

/** The configuration, with a step before `init` and a smoke test. */
function withNewRoute(settings = {}) {
  const edited = config(settings);
  const before = [{ type: "env", name: "STAGE", cmd: ["echo", "one"] }, { type: "init" }];
  const smokeTest = { type: "run", cmd: ["test", "!", "-e", "unhealthy.tf"] };
  setSteps(edited, "app", { plan: [...before, { type: "plan" }], apply: [...before, { type: "apply" }, smokeTest] });
  return edited;
}

story("its plan runs the steps again that the state's last apply left undone", { files }, async (world) => {
  const first = await approved(world, server("app", "small"));
  first.say("mira", "planlock apply");
  await runWith(world, "cannot save the state");
  world.cloud.states.set("app", world.cloud.unsaved.get("app"));
  await world.command(first, "mira", "plan");
  first.merge("mira");
  await world.settle();

  const second = world.openPull(withNewRoute());
  await world.settle();
  expect(second.comment).toContain("Its last apply did not pass all of its steps");
  expect(second.gate.state).toBe("pending");
});

const byTrain = { files: { ...files, ...config({ mode: "train" }) } };

story("a train has a member planned again whose new steps an apply has since left undone", byTrain, async (world) => {
  const pull = await approved(world, withNewRoute({ mode: "train" }), "plan");
  const other = await approved(world, server("app", "small"));
  other.say("mira", "planlock queue");
  await world.finish(world.start(world.pending[0]));
  await runWith(world, "cannot save the state");
  world.cloud.states.set("app", world.cloud.unsaved.get("app"));
  await world.command(world.issues[0], "mira", "plan");
  expect(other.state).toBe("merged");

  await world.command(pull, "mira", "queue");
  expect(pull.replies.join()).toContain("left steps undone");
  expect(pull.comment).toContain("Its last apply did not pass all of its steps");
  pull.approve("tomas");
  await world.command(pull, "mira", "queue");
  expect(pull.state).toBe("merged");
});

story("its plan shows no secret that a failed apply has left in the state", { files }, async (world) => {
  await landed(world, { "net/secret.tf": secretOutput }, "apply");
  await landed(world, { "app/reads.tf": reader("reads_net", "net", "password") }, "apply");
  const secret = world.cloud.live("app")["terraform_data.reads_net"];
  const pull = await approved(world, { "app/reads.tf": null });
  pull.say("tomas", "planlock apply");
  await world.finish(world.start(world.pending.at(-1), { fault: new Fault("is refused by the cloud", new Random(1)) }));

  pushTo(world, pull, withNewRoute());
  await world.settle();
  expect(pull.comment).toMatch(/1 to destroy[^]*shows no values/);
  expect(pull.comment).not.toContain(secret);
});
