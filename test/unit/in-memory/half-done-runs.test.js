// A run of several stacks that stays open after it has finished some of them.
import { expect } from "@jest/globals";
import { extra, HOUR, landed, settleWith, sweepAt } from "./steps.js";
import { server, story } from "./story.js";
import { FRIDAY, MONDAY, NET, approve, deploy, files, filesWith, start, status } from "./day-two.js";

const idsOn = ({ body }) => /planlock apply ([0-9a-f ]+)`/.exec(body)[1];
const approveAll = (world, issue) => world.command(issue, "tomas", `apply ${idsOn(issue)}`);
const serverId = (world, state) => world.cloud.state(state).resources["terraform_data.server"].id;
const REPLACE = "run dev prod --replace terraform_data.server";

/** The schedule's apply fails in `dev`, and succeeds in `net`. */
async function failAt(world, time) {
  world.clock.ms = Date.parse(time);
  world.schedule(world.workflows.main);
  await settleWith(world, "is refused by the cloud");
  return world.issues[0];
}

/** Does what the issue says. */
async function finish(world, issue) {
  await world.command(issue, "mira", "plan");
  if (issue.state === "open") await approveAll(world, issue);
}

story("finishing a failed restore takes back no merge to a stack that it had restored", { files }, async (world) => {
  await deploy(world, NET);
  await sweepAt(world, FRIDAY);
  const issue = await failAt(world, MONDAY);
  await landed(world, { ...server("net", "large"), ...extra("net") }, "apply");
  await finish(world, issue);
  expect(world.cloud.live("net")).toEqual({ "terraform_data.server": "large", "terraform_data.a": "1" });
});

story("finishing a failed parking destroys no stack that has been brought back", { files }, async (world) => {
  await deploy(world, NET);
  const issue = await failAt(world, FRIDAY);
  await sweepAt(world, MONDAY);
  if (!world.serverIn("net")) await approve(world, await start(world, "run net"));
  const before = serverId(world, "net");
  await finish(world, issue);
  expect(world.cloud.state("net").resources["terraform_data.server"]?.id).toBe(before);
});

story("finishing a failed run replaces nothing twice", { files }, async (world) => {
  await deploy(world);
  const issue = await start(world, REPLACE);
  issue.say("tomas", `planlock apply ${idsOn(issue)}`);
  await settleWith(world, "is refused by the cloud");
  const replaced = serverId(world, "prod");
  expect(issue.body).toContain("It is done with `prod`");
  await finish(world, issue);
  expect(issue.body).toContain("Applied: `dev` and `prod`");
  expect(serverId(world, "prod")).toBe(replaced);
});

story(
  "a run that waits for prod's window does not go back to dev after a merge there",
  { files: filesWith({ schedules: [], windows: [{ tag_query: "dir:prod", allow: "0 9 * * 1", duration: "1h" }] }) },
  async (world) => {
    await deploy(world);
    world.clock.advance(2 * HOUR);
    const before = serverId(world, "prod");
    const issue = await start(world, REPLACE);
    for (const id of idsOn(issue).split(" ")) await world.command(issue, "tomas", `apply ${id}`);
    await landed(world, extra("dev"), "apply");
    await sweepAt(world, "2027-01-11T09:10Z");
    expect([serverId(world, "prod") !== before, issue.state, await status(world)]).toEqual([
      true,
      "closed",
      expect.stringContaining("No stack is locked"),
    ]);
  },
);

story("one stack's failed parking keeps no other down on Monday", { files }, async (world) => {
  await deploy(world, NET);
  await failAt(world, FRIDAY);
  await sweepAt(world, MONDAY);
  await world.sweep();
  expect(world.serverIn("net")).toBe("small");
});

story("one stack's failed restore keeps no other up on Friday", { files }, async (world) => {
  await deploy(world, NET);
  await sweepAt(world, FRIDAY);
  await failAt(world, MONDAY);
  await sweepAt(world, "2027-01-15T20:00Z");
  await world.sweep();
  expect(world.serverIn("net")).toBeUndefined();
});

story("a failed run does not offer to be cancelled", { files }, async (world) => {
  await deploy(world);
  const issue = await start(world, REPLACE);
  issue.say("tomas", `planlock apply ${idsOn(issue)}`);
  await settleWith(world, "is refused by the cloud");
  expect(issue.body).not.toContain("To cancel");
  expect(await world.command(issue, "mira", "unlock")).toContain("has not finished its apply of `dev`");
});
