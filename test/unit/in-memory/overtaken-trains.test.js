// What happens to a train when its branch, or one of its members, moves under it.
import { expect } from "@jest/globals";
import { MODULE, moduleCall, resource } from "../../simulator/team/code.js";
import { approved, pushTo, serverStack } from "./steps.js";
import { config, server, story } from "./story.js";

const shared = (value) => ({ [`${MODULE}/main.tf`]: resource("shared", `"${value}"`) });
const files = { ...serverStack("app"), ...shared("old"), ...config({ mode: "train" }) };
const NEW_STACK = { ...serverStack("web"), "web/module.tf": moduleCall("web") };
const sharedIn = (world) => world.cloud.live("web")["module.shared.terraform_data.shared"];

/** Queues a pull request, and runs its train until the next request is one that `isNext` accepts. */
async function trainUntil(world, edits, isNext) {
  const pull = await approved(world, edits);
  pull.say("tomas", "planlock queue");
  await world.finish(world.start(world.pending[0]));
  const train = world.start(world.pending[0]);
  const [job] = train.running;
  while (!isNext(job.next?.operation)) await world.advance(job, 1);
  return { pull, train };
}

story("it applies no new stack whose module the branch has changed since the plan", { files }, async (world) => {
  const { train } = await trainUntil(world, NEW_STACK, (operation) => operation === "state/read");
  world.push(shared("new"));
  await world.finish(train);
  await world.settle();
  expect(sharedIn(world)).not.toBe("old");
  expect(world.issues).toEqual([]);
});

story("a train that died after its apply merges no such stack", { files }, async (world) => {
  const { pull, train } = await trainUntil(world, NEW_STACK, (operation) => operation === "pulls/merge");
  train.running[0].kill();
  await world.finish(train);
  world.push(shared("new"));
  await world.sweep();
  expect([pull.state, pull.gate.state]).toEqual(["open", "pending"]);
  expect(world.issues[0].body).toContain("so it cannot be finished");
});

story("it does merge after a push that leaves its stacks alone", { files }, async (world) => {
  const { pull, train } = await trainUntil(world, NEW_STACK, (operation) => operation === "pulls/merge");
  train.running[0].kill();
  await world.finish(train);
  world.push({ "README.md": "Hello" });
  await world.sweep();
  expect([pull.state, sharedIn(world), world.issues]).toEqual(["merged", "old", []]);
});

story("a rollback takes out a member that was pushed to and queued again", { files }, async (world) => {
  const { pull, train } = await trainUntil(world, NEW_STACK, (operation) => operation === "cloud/write");
  pushTo(world, pull, server("app", "large"));
  await world.finish(world.start(world.pending[0]));
  await world.finish(train);
  await world.settle();
  pull.approve("tomas");
  await world.command(pull, "tomas", "queue");
  expect(pull.comment).toContain("The line has stopped");

  await world.command(world.issues[0], "tomas", "rollback");
  expect([pull.state, world.cloud.live("web")]).toEqual(["open", {}]);
  expect(pull.replies.at(-1)).toContain("Its train stopped, and has been undone.");

  pull.approve("tomas");
  await world.command(pull, "tomas", "queue");
  expect([pull.state, sharedIn(world)]).toEqual(["merged", "old"]);
});
