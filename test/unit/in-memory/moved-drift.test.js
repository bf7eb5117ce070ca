// A drift issue has its stack's name, and the stack moves.
import { expect } from "@jest/globals";
import { failingResource } from "../../simulator/team/code.js";
import { planIdOn, server, stack, story } from "./story.js";

const files = { ...stack("app"), ...server("app", "small") };
const moved = { "app/backend.tf": null, "app/server.tf": null, ...stack("new", "app"), ...server("new", "small") };
const titles = ({ issues }) => issues.map(({ title }) => title);

story("the next check closes the issue, and opens one under the new name", { files }, async (world) => {
  await world.checkDrift();
  const [issue] = world.issues;
  world.push(moved);
  expect(await world.command(issue, "tomas", `apply ${planIdOn(issue)}`)).toContain("the next drift check");
  await world.checkDrift();
  expect(titles(world)).toEqual([expect.stringContaining("new")]);
});

/** Returns the issue, whose failed apply has left the state locked. */
async function failAndMove(world) {
  world.push({ "app/fails.tf": failingResource("fails", "now") });
  await world.checkDrift();
  const [issue] = world.issues;
  await world.command(issue, "tomas", `apply ${planIdOn(issue)}`);
  world.push({ ...moved, "app/fails.tf": null });
  await world.checkDrift();
  expect(await world.command(issue, "mira", "plan")).toMatch(/planlock adopt app.*planlock unlock --force/);
  return issue;
}

story("a pull request adopts the dirty lock under the old name", { files }, async (world) => {
  await failAndMove(world);
  const pull = world.openPull(server("new", "large"));
  await world.command(pull, "mira", "adopt app");
  pull.approve("tomas");
  await world.command(pull, "mira", "apply");
  pull.merge("mira");
  await world.settle();
  await world.checkDrift();
  expect([world.cloud.live("app"), titles(world)]).toEqual([{ "terraform_data.server": "large" }, []]);
});

story("a maintainer forces the dirty lock under the old name", { files }, async (world) => {
  const issue = await failAndMove(world);
  await world.command(issue, "maya", "unlock --force --reason moved");
  await world.checkDrift();
  expect(issue.state).toBe("closed");
  expect(titles(world)).toContainEqual(expect.stringContaining("new"));
});
