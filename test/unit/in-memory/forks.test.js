import { expect } from "@jest/globals";
import { setPullState, synchronize } from "../../fake-github/model/pulls.js";
import * as people from "../../simulator/team/people.js";
import { loseLedger, serverStack } from "./steps.js";
import { config, server, story, workflowFor } from "./story.js";

const files = { ...serverStack("app"), "notes.txt": "old" };
const NOTES = { "notes.txt": "new" };
const READS_NOTES = { "app/notes.tf": 'locals {\n  notes = file("../notes.txt")\n}\n' };

async function fromFork(world, edits) {
  const pull = people.propose(world, "fix", { ...world.objects.filesOf(world.tip), ...edits }, "rex", { fork: true });
  await world.settle();
  return pull;
}

async function passed(world) {
  const pull = await fromFork(world, NOTES);
  await world.command(pull, "tomas", "plan");
  expect(pull.gate.state).toBe("success");
  return pull;
}

function expectBlocked(world, pull) {
  expect(pull.gate.state).toBe("failure");
  expect(pull.comment).toMatch(/comes from a fork[^]*It affects `app`[^]*push its commits to a branch/);
  expect(world.hub.artifacts).toEqual([]);
  expect(world.hub.deployments.filter(({ environment }) => environment === "planlock")).toEqual([]);
}

for (const example of ["one-job.yml", "split-jobs.yml"]) {
  story(
    `only a writer's plan passes a fork that affects no stack, with ${example}`,
    { files, example },
    async (world) => {
      const pull = await fromFork(world, NOTES);
      await world.sweep();
      expect(await world.command(pull, "rex", "plan")).toContain("lacks the write role");
      expect(await world.command(pull, "tomas", "apply")).toContain("`planlock plan` with write access");
      expect(pull.gate).toBeUndefined();

      await world.command(pull, "tomas", "plan");
      expect(pull.gate.state).toBe("success");
    },
  );

  story(`a fork that affects a stack is not planned, with ${example}`, { files, example }, async (world) => {
    const pull = await fromFork(world, server("app", "large"));
    await world.command(pull, "tomas", "plan app");
    await world.sweep();
    expectBlocked(world, pull);
  });
}

story("a fork's gate shuts once the base reads the file that it changes", { files }, async (world) => {
  const pull = await passed(world);
  world.push(READS_NOTES);
  await world.settle();
  expectBlocked(world, pull);
});

story("so it does after the ledger is lost", { files }, async (world) => {
  const pull = await passed(world);
  loseLedger(world);
  world.push(READS_NOTES);
  await world.settle();
  await world.sweep();
  expectBlocked(world, pull);
});

story("a fork's next push has no gate, and the sweep plans none of it", { files }, async (world) => {
  const pull = await passed(world);
  const next = { ...world.objects.filesOf(pull.head), ...server("app", "large") };
  synchronize(world.hub, pull.record, people.commit(world, [pull.head], next, "rex"), "rex");
  await world.settle();
  expect(pull.gate).toBeUndefined();
  await world.sweep();
  expectBlocked(world, pull);
});

story("a fork that returns to a head which once passed has no green gate", { files }, async (world) => {
  const pull = await passed(world);
  const first = pull.head;
  const next = { ...world.objects.filesOf(first), "notes.txt": "newer" };
  synchronize(world.hub, pull.record, people.commit(world, [first], next, "rex"), "rex");
  await world.sweep();
  world.push(READS_NOTES);
  await world.settle();
  synchronize(world.hub, pull.record, first, "rex");
  await world.settle();
  expect(pull.gate.state).toBe("pending");
  await world.sweep();
  expectBlocked(world, pull);
});

const twoWorkflows = { files: { ...files, ...serverStack("db") }, workflows: [workflowFor("app"), workflowFor("db")] };

story("one workflow does not pass a fork that affects another's stack", twoWorkflows, async (world) => {
  const pull = await fromFork(world, server("app", "large"));
  await world.command(pull, "tomas", "plan");
  expect(pull.gate.state).toBe("failure");
  expect(world.hub.statuses.filter(({ state }) => state === "success")).toEqual([]);
  await passed(world);
});

const appliedOnMerge = { ...twoWorkflows, files: { ...twoWorkflows.files, ...config({ mode: "after-merge" }) } };

for (const state of ["open", "closed"])
  story(
    `the pull request that takes over a fork's commits sets their gate, with the fork ${state}`,
    appliedOnMerge,
    async (world) => {
      const fork = await fromFork(world, server("app", "large"));
      await world.command(fork, "tomas", "plan");
      const own = people.proposeCommit(world, "adopted", fork.head, "mira");
      await world.settle();
      if (state === "closed") setPullState(world.hub, fork.record, "closed", "tomas");
      await world.sweep();
      expect(own.gate.state).toBe("success");

      own.close("mira");
      await world.settle();
      expect(fork.gate.state).not.toBe("success");
    },
  );

story(
  "the merge of a fork leaves nothing to do",
  { files: { ...files, ...config({ mode: "after-merge" }) } },
  async (world) => {
    (await passed(world)).merge("tomas");
    await world.settle();
    await world.sweep();
    expect(world.issues).toEqual([]);
    expect(world.runs.flatMap(({ jobs }) => jobs.map(({ step }) => step.outputs.result)).slice(2)).not.toContain(
      "refused",
    );
  },
);
