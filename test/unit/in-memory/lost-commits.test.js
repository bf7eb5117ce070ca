// GitHub drops a commit some time after a force push, while the ledger may still name it.
import { expect } from "@jest/globals";
import { Fault } from "../../simulator/runner/fault.js";
import { push } from "../../simulator/team/people.js";
import { landed, serverStack, without } from "./steps.js";
import { config, planIdOn, server, stack, story } from "./story.js";

const files = { ...stack("app"), ...config({ mode: "after-merge", dirs: { app: { environments: { prod: {} } } } }) };

// The job's first deployment is its lock record, and its last one records the apply.
for (const [what, isDue] of [
  ["its lock record", () => true],
  ["the record of its apply", (world) => world.serverIn("app") !== undefined],
]) {
  story(`a job dies before ${what}, and its commit is then lost`, { files }, async (world) => {
    const parent = world.tip;
    const pull = world.openPull(server("app", "small"));
    await world.settle();
    pull.approve("tomas");
    pull.merge("mira", "squash");
    const fault = new Fault("dies before a write", { below: () => 0 });
    fault.strikes = ({ operation }) => operation === "repos/create-deployment" && isDue(world);
    const merged = world.pending.find(({ event }) => event.name === "push");
    await world.finish(world.start(merged, { fault }));
    expect(fault.struck).toBe(true);

    push(world, "main", [parent], { ...files, ...server("app", "large") }, "mira");
    world.hub.repository.collectGarbage();
    await world.settle();
    await world.sweep();
    const [issue] = world.issues;
    // The rules from before may have gone with the commit, and only a maintainer can do without them.
    await world.command(issue, "maya", `apply ${planIdOn(issue)} --break-glass --reason rewritten`);
    expect(world.serverIn("app")).toBe("large");
    const log = world.runs.flatMap(({ jobs }) => jobs.flatMap((job) => job.log));
    expect(log.join("\n")).not.toContain("No ref found");
  });
}

story("the base moves under a pull request whose last known head is lost", { files: stack("app") }, async (world) => {
  const [pull, other] = [world.openPull(server("app", "small")), world.openPull(stack("net"))];
  await world.settle();
  push(world, pull.branch, [world.tip], { ...stack("app"), ...server("app", "large") }, "mira");
  world.hub.repository.collectGarbage();
  world.drop(world.pending[0]);
  world.push(stack("net", "elsewhere"));
  await world.sweep();

  const results = world.runs.flatMap(({ jobs }) => jobs.map(({ step }) => step.outputs.result));
  expect(results).not.toContain("error");
  expect(other.gate.description).toContain("conflicts");
  expect(pull.comment).toContain("large");
});

const sandboxes = { ...stack("app"), ...config({ sandbox: { tag_query: "" } }) };

story("a sandbox whose code is lost can be given up by force", { files: sandboxes }, async (world) => {
  const pull = world.openPull(server("app", "small"));
  await world.command(pull, "mira", "sandbox");
  push(world, pull.branch, [world.tip], { ...sandboxes, "README.md": "Hello" }, "mira");
  world.hub.repository.collectGarbage();
  pull.close();
  await world.settle();

  const [issue] = world.issues;
  expect(issue.body).toContain("cannot be fetched");
  await world.command(issue, "maya", "unlock --force --reason destroyed");
  expect(issue.state).toBe("closed");
});

story("the issue of such a sandbox closes if a rebuilt ledger destroys it", { files: sandboxes }, async (world) => {
  const pull = world.openPull(server("app", "small"));
  await world.command(pull, "mira", "sandbox");
  push(world, pull.branch, [world.tip], { ...sandboxes, "README.md": "Hello" }, "mira");
  world.hub.repository.collectGarbage();
  pull.close();
  await world.settle();

  const [issue] = world.issues;
  world.hub.repository.setRef("refs/planlock/ledger", undefined);
  await world.command(world.openPull({ "README.md": "Other" }), "maya", "rebuild --reason lost");
  await world.sweep();
  expect([world.serverIn("app/pr-1"), issue.state]).toEqual([undefined, "closed"]);
});

story(
  "the next sweep reports a merge that was unheard of, and then undone by force",
  { files: stack("app") },
  async (world) => {
    const parent = world.tip;
    const pull = world.openPull(server("app", "small"));
    await world.settle();
    pull.approve("tomas");
    await world.command(pull, "mira", "apply");
    pull.merge("mira", "squash");
    for (const delivery of [...world.pending]) world.drop(delivery);
    push(world, "main", [parent], { ...stack("app"), "README.md": "Hello" }, "mira");
    world.hub.repository.collectGarbage();
    await world.sweep();
    expect(world.issues.map(({ title }) => title)).toEqual([expect.stringMatching(/^#1 /)]);
  },
);

const merging = { ...stack("net"), ...config({ mode: "after-merge" }) };

async function pushAll(world, ...pushes) {
  for (const edits of pushes) {
    world.push(edits);
    await world.settle();
  }
}

async function forcePush(world, parent, files) {
  push(world, "main", [parent], files, "mira");
  world.hub.repository.collectGarbage();
  await world.settle();
}

story(
  "a stack whose change began at a lost commit stays owed once it is deleted",
  { files: merging },
  async (world) => {
    await landed(world, serverStack("app"));
    const parent = world.tip;
    await pushAll(world, { "README.md": "Hello" });
    await forcePush(world, parent, { ...merging, ...serverStack("app", "large") });
    await pushAll(world, without(serverStack("app")), { "README.md": "Goodbye" });

    const [issue] = world.issues;
    await world.command(issue, "tomas", "destroy app");
    await world.command(issue, "maya", `apply ${planIdOn(issue)} --break-glass --reason rewritten`);
    expect([world.serverIn("app"), world.issues.map(({ title }) => title)]).toEqual([
      undefined,
      ["Sign off the break-glass apply of app"],
    ]);
  },
);

story("so does one whose code is in no commit any more", { files: merging }, async (world) => {
  const start = world.tip;
  await landed(world, serverStack("app"));
  await pushAll(world, server("app", "large"));
  await forcePush(world, start, { ...merging, "README.md": "Hello" });

  const [issue] = world.issues;
  expect(issue.body).toContain("planlock unlock app --force");
  await world.command(issue, "maya", "unlock app --force --reason destroyed");
  await pushAll(world, { "README.md": "Goodbye" });
  expect(world.issues.filter(({ title }) => title.includes("not applied"))).toEqual([]);
});
