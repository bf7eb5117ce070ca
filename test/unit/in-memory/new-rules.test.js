// New rules on the default branch reach every open pull request, however they arrive.
import { expect } from "@jest/globals";
import { approved, openInto, serverStack } from "./steps.js";
import { config, server, story } from "./story.js";

const files = (rules) => ({ ...serverStack("app"), ...serverStack("net"), ...config(rules) });
const both = { destination_branches: ["main", "release"] };
const gateOf = (pull) => pull.statuses["planlock/gate/release"].state;

story(
  "a pull request into another branch follows them",
  { files: files({ ...both, ignore: ["app"] }) },
  async (world) => {
    const pull = openInto(world, "release", server("app", "large"));
    await world.settle();
    expect(gateOf(pull)).toBe("success");
    world.push(config({ destination_branches: ["main"] }));
    await world.settle();
    expect(gateOf(pull)).toBe("failure");
  },
);

const merges = { ...both, automerge: { enabled: true } };

story("so do the others, when planlock merges them itself", { files: files(merges) }, async (world) => {
  const other = openInto(world, "release", { "README.md": "Hello" });
  const rules = await approved(world, { ...server("app", "large"), ...config({ destination_branches: ["main"] }) });
  expect(gateOf(other)).toBe("success");
  await world.command(rules, "mira", "apply");
  expect([rules.state, gateOf(other)]).toEqual(["merged", "failure"]);
});

const train = { mode: "train", train: { max_size: 1 } };
const twoApprovals = { ...train, apply_requirements: { checks: [{ approved: { count: 2 } }] } };

for (const example of ["one-job.yml", "split-jobs.yml"])
  for (const [rules, state] of [
    [twoApprovals, "open"],
    [{ mode: "train" }, "merged"],
  ])
    story(
      `${example}: the next train goes by what the last one merged: ${state}`,
      { files: files(train), example },
      async (world) => {
        const first = await approved(world, { ...server("app", "large"), ...config(rules) });
        const second = await approved(world, server("net", "large"));
        await world.command(first, "maya", "freeze --reason to fill the line");
        for (const pull of [first, second]) await world.command(pull, "mira", "queue");
        await world.command(first, "maya", "unfreeze");
        expect([first.state, second.state]).toEqual(["merged", state]);
        expect(world.serverIn("net")).toBe(state === "merged" ? "large" : undefined);
      },
    );

story(
  "one job runs the next train where the last one merged data, and no rules",
  { files: files(train) },
  async (world) => {
    const first = await approved(world, { ...server("app", "large"), "docs/sizes.json": "{}" });
    const second = await approved(world, server("net", "large"));
    await world.command(first, "maya", "freeze --reason to fill the line");
    for (const pull of [first, second]) await world.command(pull, "mira", "queue");
    first.say("maya", "planlock unfreeze");
    while (first.state === "open") await world.finish(world.start(world.pending[0]));
    expect(second.state).toBe("merged");
  },
);
