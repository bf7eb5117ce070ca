// An event's run has the workflow of the event's head, but finds the pull request at its newest head.
import { expect } from "@jest/globals";
import { approved, extra, pushTo, serverStack } from "./steps.js";
import { story, workflowFor } from "./story.js";

const APP = ".github/workflows/app.yml";
const repository = {
  files: { ...serverStack("app"), ...serverStack("net") },
  workflows: [workflowFor("app"), workflowFor("net")],
};

async function replay(world, { delivery }) {
  const run = world.start(delivery);
  await world.finish(run);
  return run.jobs[0].step.outputs.result;
}

story("a repeated event does not bring back inputs that a push has corrected", repository, async (world) => {
  await world.sweep();
  const right = world.objects.filesOf(world.tip)[APP];
  const misspelt = right.replaceAll("working-directory: app", "working-directory: apps");
  world.workflows.edited.add(misspelt);
  const pull = world.openPull({ ...extra("app"), [APP]: misspelt });
  const first = world.start(world.pending[0]);
  await world.settle();
  expect(pull.gate.description).toContain("apps has no Terraform files");

  pushTo(world, pull, { [APP]: right });
  await world.settle();
  const { gate, comment } = pull;
  expect(gate.state).toBe("pending");
  expect(await replay(world, first)).toBe("superseded");
  expect([pull.gate, pull.comment]).toEqual([gate, comment]);
});

story("a late event still plans the newest head where the workflow is the same", repository, async (world) => {
  const pull = world.openPull(extra("app"));
  const opened = world.pending[0];
  pushTo(world, pull, extra("app", '"2"'));
  expect(await replay(world, { delivery: opened })).toBe("planned");
  expect(pull.comment).toContain(pull.head.slice(0, 7));
});

story("a drift check that is the first run with edited inputs starts no second scope", repository, async (world) => {
  await world.sweep();
  const edits = {};
  for (const path of [APP, ".github/workflows/app-drift.yml"]) {
    const text = world.objects.filesOf(world.tip)[path];
    edits[path] = text.replaceAll(/( +)working-directory: app/g, "$&\n$1backend-config: bucket=state");
    world.workflows.edited.add(edits[path]);
  }
  world.push(edits);
  world.pending.length = 0;
  await world.checkDrift();

  const pull = await approved(world, extra("app"));
  await world.command(pull, "mira", "apply");
  expect(pull.gate.state).toBe("success");
  expect(world.serverIn("app")).toBe("small");
});

for (const driftComes of ["before", "after"])
  story(
    `a workflow whose first run edits its inputs has one scope, with a drift check ${driftComes}`,
    repository,
    async (world) => {
      if (driftComes === "before") await world.checkDrift();
      const text = world.objects.filesOf(world.tip)[APP];
      const edited = text.replaceAll(/( +)working-directory: app/g, "$&\n$1backend-config: bucket=state");
      world.workflows.edited.add(edited);
      const pull = await approved(world, { ...extra("app"), [APP]: edited });
      if (driftComes === "after") await world.checkDrift();
      await world.sweep();

      await world.command(pull, "mira", "plan");
      expect(pull.comment).not.toContain("Two workflows");
      expect(pull.gate.description).not.toContain("Wait for `app.yml`");
    },
  );
