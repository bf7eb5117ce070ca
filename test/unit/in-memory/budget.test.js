// All of a repository's workflows share the API's hourly budget.
import { expect } from "@jest/globals";
import * as code from "../../simulator/team/code.js";
import { approved, extra, landed, serverStack } from "./steps.js";
import { config, server, story } from "./story.js";

const DIRS = ["a", "b", "c"];
const files = Object.assign(config({}), ...DIRS.map((dir) => serverStack(dir)));
const HOUR = 3_600_000;

/** A pull request for each stack that is applied and green, and a push that makes all of their plans stale. */
async function withStaleGates(world) {
  const pulls = [];
  for (const dir of DIRS) pulls.push(await approved(world, extra(dir)));
  for (const pull of pulls) await world.command(pull, "mira", "apply");
  expect(statesOf(pulls)).toEqual(["success", "success", "success"]);
  world.push(Object.assign({}, ...DIRS.map((dir) => server(dir, "large"))));
  return pulls;
}

const statesOf = (pulls) => pulls.map(({ gate }) => gate.state);

story(
  "the last requests of the budget shut the stale gates, and the comments follow later",
  { files },
  async (world) => {
    const pulls = await withStaleGates(world);
    const comments = pulls.map(({ comment }) => comment);
    // One request lists the open pull requests.
    world.hub.budgets.leave(1 + pulls.length);
    await world.settle();
    expect(statesOf(pulls)).toEqual(["pending", "pending", "pending"]);
    expect(pulls.map(({ comment }) => comment)).toEqual(comments);
    expect(world.runs.at(-1).jobs[0].state).toBe("success");

    world.clock.advance(HOUR);
    await world.command(pulls[0], "mira", "help");
    for (const { comment } of pulls) expect(comment).toContain("planlock plan");
  },
);

story("the gates that a spent budget has left green are shut by any later run", { files }, async (world) => {
  const pulls = await withStaleGates(world);
  world.hub.budgets.leave(0);
  await world.settle();
  expect(statesOf(pulls)).toEqual(["success", "success", "success"]);

  world.clock.advance(HOUR);
  await world.command(pulls[0], "mira", "help");
  expect(statesOf(pulls)).toEqual(["pending", "pending", "pending"]);
});

story("an apply goes on while the budget is low, and spares the reaction", { files }, async (world) => {
  const pull = await approved(world, extra("a"));
  world.hub.budgets.leave(12);
  await world.command(pull, "mira", "apply");
  expect([pull.gate.state, pull.reactions]).toEqual(["success", []]);
  expect(pull.comment).toContain("### Applied");
});

story("a merge rewrites the place of each waiter, and downloads none of their reports", { files }, async (world) => {
  await landed(world, { "a/notes.tf": code.resource("notes", '"1"') }, "apply");
  const pulls = [];
  for (const size of ["s1", "s2", "s3", "s4"])
    pulls.push(await approved(world, { [`a/${size}.tf`]: code.resource(size, '"1"') }));
  const [holder, next, ...waiters] = pulls;
  const before = waiters.map(({ comment }) => comment);
  await world.command(holder, "mira", "apply");
  expect(waiters.map(({ comment }) => comment)).toEqual(before);

  // A download would now show as a diff that is no longer stored.
  for (const artifact of world.hub.artifacts)
    if (waiters.some(({ record }) => artifact.job.run.event.headSha === record.head)) artifact.expire();
  holder.merge("mira");
  await world.settle();
  for (const [index, { comment, gate }] of waiters.entries()) {
    expect(comment).toMatch(new RegExp(`#${next.number} holds.*number ${index + 1} in the queue[^]*will be created`));
    expect(gate.description).toContain(`number ${index + 1} in the queue`);
  }
});

story("a sweep reads the gates and comments of many pull requests at once", { files }, async (world) => {
  const pulls = [];
  for (let count = 0; count < 12; count++) pulls.push(await approved(world, extra("a", `"${count}"`)));
  const { budgets } = world.hub;
  const left = () => ["core", "graphql"].map((resource) => Number(budgets.spend(resource)["x-ratelimit-remaining"]));
  const before = left();
  await world.command(pulls[0], "mira", "sweep");
  for (const [index, now] of left().entries()) expect(before[index] - now).toBeLessThan(pulls.length);
});
