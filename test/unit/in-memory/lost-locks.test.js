// What planlock says of a failed apply follows its lock.
import { expect } from "@jest/globals";
import { approved, failing, landed, serverStack } from "./steps.js";
import { config, server, stack, story } from "./story.js";

const afterMerge = { ...stack("net"), ...config({ mode: "after-merge" }) };

async function failMerge(world) {
  await landed(world, serverStack("app"));
  await landed(world, { ...server("app", "large"), ...failing("app") });
  return world.issues[0];
}

story("an open adopter's rollback does not advise another adoption", { files: afterMerge }, async (world) => {
  await failMerge(world);
  const repair = await approved(world, { "README.md": "Hello" }, "adopt app");
  expect(await world.command(repair, "mira", "rollback")).not.toMatch(/Open a pull request.*planlock adopt app/);
});

for (const [name, takeLock] of [
  ["a forced issue", (world, issue) => world.command(issue, "maya", "unlock --force --reason stuck")],
  ["an adopted issue", (world) => approved(world, { "README.md": "Hello" }, "adopt app")],
]) {
  story(`${name} does not advise a rollback`, { files: afterMerge }, async (world) => {
    const issue = await failMerge(world);
    await takeLock(world, issue);
    expect(await world.command(issue, "mira", "rollback")).toMatch(/nothing to roll back/);
    expect(issue.body).not.toMatch(/planlock rollback|lock is kept/);
  });
}

story("the issue of a dirty closed pull request is reopened", { files: stack("app") }, async (world) => {
  const pull = await approved(world, server("app", "large"));
  await world.command(pull, "mira", "apply");
  pull.close("mira");
  await world.settle();
  world.issues[0].close("mira");
  await world.sweep();
  expect(world.issues.length).toBe(1);
});
