import { expect } from "@jest/globals";
import { addRogue, alarmsIn, approvalIn, deploy, empty, files, rowsIn } from "./record.js";
import { approved, extra, holdBefore, landed, rebuild, settleWith } from "./steps.js";
import { server, story } from "./story.js";

const inState = ({ cloud }) => Object.values(cloud.state("app").resources).map(({ input }) => input);

/** The state has a large server, and its backups a medium and a small one. */
async function grown(world) {
  await deploy(world);
  await landed(world, server("app", "medium"), "apply");
  return landed(world, server("app", "large"), "apply");
}

story("an earlier backup is chosen by its id, and a restore can be undone", { files }, async (world) => {
  const thread = await grown(world);
  const [from] = /--from \w+/.exec(await world.command(thread, "mira", "restore app"));
  expect(await world.command(thread, "mira", "restore app --from 1")).toContain(`\`${from}\``);
  const approval = approvalIn(await world.command(thread, "mira", `restore app ${from}`));
  expect(await world.command(thread, "tomas", approval)).toContain("maintain");
  await world.command(thread, "maya", approval);
  expect(inState(world)).toEqual(["small"]);
  expect(await world.command(thread, "maya", approval)).toContain("No restore of `app` with that id");

  await world.command(thread, "maya", approvalIn(await world.command(thread, "mira", "restore app")));
  await world.checkDrift();
  expect([inState(world), world.issues]).toEqual([["large"], []]);
});

story("a request is for the state as it was then", { files }, async (world) => {
  const thread = await grown(world);
  const approval = approvalIn(await world.command(thread, "mira", "restore app"));
  addRogue(world);
  expect(await world.command(thread, "maya", approval)).toContain("has been written since this restore was asked for");
  expect(inState(world)).toEqual(["large", "x"]);
});

story("a backup that is gone, or was never made, is refused with the way by hand", { files }, async (world) => {
  const first = await deploy(world);
  expect(await world.command(first, "mira", "restore app")).toMatch(/knows no backup.*that differs.*by hand/);
  await landed(world, extra("app"), "apply");
  for (const artifact of world.hub.artifacts) artifact.expire();
  expect(await world.command(first, "mira", "restore app")).toMatch(/is expired.*by hand/);
});

story("nothing is applied, accepted or asked for while a restore runs", { files }, async (world) => {
  await grown(world);
  const pull = await approved(world, extra("app"));
  pull.say("maya", `planlock ${approvalIn(await world.command(pull, "mira", "restore app"))}`);
  await holdBefore(world, "state/write");
  const meanwhile = async (text) => {
    pull.say("maya", `planlock ${text}`);
    await world.finish(world.start(world.pending.at(-1)));
    return pull.replies.at(-1);
  };
  expect(await meanwhile("apply")).toContain("has begun and not ended");
  expect(await meanwhile("accept app --reason why")).toContain("is writing to the state");
  expect(await meanwhile("restore app")).toContain("is writing to the state");
  await world.settle();
  expect([inState(world), pull.gate.state]).toEqual([["medium"], "pending"]);
});

story("no restore begins during an apply", { files }, async (world) => {
  await grown(world);
  const pull = await approved(world, extra("app"));
  pull.say("mira", "planlock apply");
  await holdBefore(world, "cloud/write");
  pull.say("mira", "planlock restore app");
  await world.finish(world.start(world.pending.at(-1)));
  expect(pull.replies.at(-1)).toContain("is writing to the state");
});

story("an unsaved state comes before any backup", { files }, async (world) => {
  await grown(world);
  const pull = await approved(world, extra("app"));
  pull.say("mira", "planlock apply");
  await settleWith(world, "cannot save the state");
  expect(await world.command(pull, "mira", "restore app --from 1")).toContain("newer than any backup");
  await world.command(pull, "maya", approvalIn(await world.command(pull, "mira", "restore app")));
  await world.command(pull, "mira", "plan");
  expect([inState(world), pull.gate.state]).toEqual([["large", "1"], "success"]);
});

story("an unsaved state that is pushed by hand after a request is the apply's own write", { files }, async (world) => {
  await deploy(world);
  const pull = await approved(world, { "app/server.tf": "" });
  pull.say("mira", "planlock apply");
  await settleWith(world, "cannot save the state");
  expect(await world.command(pull, "mira", "restore app")).toContain("--approve");
  world.cloud.states.set("app", world.cloud.unsaved.get("app"));
  await world.command(pull, "mira", "plan");
  expect([inState(world), alarmsIn(world), pull.gate.state]).toEqual([[], [], "success"]);
});

story("a state that is lost after its first apply comes back whole", { files }, async (world) => {
  const thread = await deploy(world);
  world.cloud.states.delete("app");
  const request = await world.command(thread, "mira", "restore app");
  expect(request).toMatch(/gain 1 object and forget 0 objects(?![^]*WARNING)/);
  await world.command(thread, "maya", approvalIn(request));
  await world.checkDrift();
  expect([inState(world), world.issues]).toEqual([["small"], []]);
});

story("closing a write's issue leaves a request waiting", { files }, async (world) => {
  await deploy(world);
  addRogue(world);
  await world.checkDrift();
  const [issue] = alarmsIn(world);
  const approval = approvalIn(await world.command(issue, "mira", "restore app"));
  issue.close("mira");
  await world.sweep();
  expect(await world.command(issue, "maya", approval)).toContain("is restored");
});

story("without a backup, the advice for a blocked state ends in `accept`", { files }, async (world) => {
  const pull = await deploy(world);
  empty(world);
  await world.checkDrift();
  await approved(world, extra("app"));
  await rebuild(world, pull);
  expect(await world.command(alarmsIn(world)[0], "mira", "restore app")).toMatch(/by hand.*`planlock accept app /);
});

story("a restore that dies after its push is no outside write once the state is accepted", { files }, async (world) => {
  await deploy(world);
  const pull = await landed(world, extra("app"), "apply");
  pull.say("maya", `planlock ${approvalIn(await world.command(pull, "mira", "restore app"))}`);
  await settleWith(world, "dies in an apply");
  await world.command(pull, "maya", "accept app --reason fine");
  await world.checkDrift();
  expect([alarmsIn(world), rowsIn(world).at(-1)]).toMatchObject([[], { outcome: "restored", approvers: ["maya"] }]);
});
