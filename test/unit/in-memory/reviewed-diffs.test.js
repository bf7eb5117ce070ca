// An approval is for the diff that its reviewer had in front of them, and did not push.
import { expect } from "@jest/globals";
import * as people from "../../simulator/team/people.js";
import { approved, pushTo, serverStack } from "./steps.js";
import { server, story } from "./story.js";

const files = serverStack("app");

function updateBranch(world, pull, by) {
  const merged = { ...world.objects.filesOf(world.tip), ...world.objects.filesOf(pull.head) };
  people.push(world, pull.branch, [pull.head, world.tip], merged, by);
}

for (const [what, change, applied] of [
  ["another diff does not count", (world, pull) => pushTo(world, pull, server("app", "huge")), undefined],
  ["the same diff counts", (world, pull) => updateBranch(world, pull, "mira"), "large"],
]) {
  story(`a late review of an earlier commit with ${what}`, { files }, async (world) => {
    const pull = world.openPull(server("app", "large"));
    world.push({ "README.md": "Hello" });
    await world.settle();
    const read = pull.head;
    change(world, pull);
    await world.settle();
    pull.approve("tomas", read);
    const reply = await world.command(pull, "mira", "apply");
    expect([world.serverIn("app"), /has another diff/.test(reply)]).toEqual([applied, !applied]);
  });
}

story("updating the branch at once does not hide who changed the diff", { files }, async (world) => {
  const pull = world.openPull(server("app", "large"));
  world.push({ "README.md": "Hello" });
  await world.settle();
  pushTo(world, pull, server("app", "huge"), "tomas");
  updateBranch(world, pull, "rana");
  await world.settle();
  pull.approve("tomas");
  expect(await world.command(pull, "mira", "apply")).toContain("`tomas` last changed the diff");
  pull.approve("rana");
  await world.command(pull, "mira", "apply");
  expect(world.serverIn("app")).toBe("huge");
});

story("a conflict marks the plans that it has outdated", { files }, async (world) => {
  const pull = await approved(world, server("app", "medium"));
  expect(pull.comment).not.toContain("from before this problem");
  world.push(server("app", "large"));
  await world.settle();
  await world.command(pull, "mira", "plan");
  expect(pull.comment).toMatch(/conflicts with `main`[^]*The plans below are from before this problem[^]*medium/);
});
