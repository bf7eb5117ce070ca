// A workflow's branch filter says which branches its inputs are for.
import { expect } from "@jest/globals";
import { backend } from "../../simulator/team/code.js";
import { approved, landed, openInto } from "./steps.js";
import { config, server, stack, story, workflowFor } from "./story.js";

const forBranch = (name, branch) => ({
  name,
  inputs: { "backend-config": `prefix=${name}` },
  branches: [branch],
  isOptional: true,
});
const byBranch = (more) => ({
  files: { "app/backend.tf": backend(), ...config({ destination_branches: ["main", "qa"], ...more }) },
  workflows: [forBranch("prod", "main"), forBranch("qa", "qa")],
});

story("removing qa's workflow does not deploy qa to prod", byBranch({ mode: "after-merge" }), async (world) => {
  world.hub.repository.setRef("refs/heads/qa", world.tip);
  world.hub.on.push.branches.push("qa");
  await landed(world, server("app", "large"));
  world.push({ ".github/workflows/qa.yml": null, ".github/workflows/qa-drift.yml": null });
  await world.sweep();
  const pull = openInto(world, "qa", server("app", "small"));
  await world.sweep();
  pull.approve("tomas");
  expect([pull.gate.state, pull.comment]).toEqual(["failure", expect.stringContaining("filters `qa` out")]);
  pull.merge("maya", "merge", { bypass: true });
  await world.sweep();
  expect(world.serverIn("prod")).toBe("large");
});

const filtered = (branch, more) => ({
  files: { ...stack("app"), ...stack("net"), ...config({ destination_branches: ["main", "qa"], ...more }) },
  workflows: [workflowFor("app", { branches: [branch] }), workflowFor("net", { paths: undefined })],
});

story("a filter that names no destination does not hide a workflow's stacks", filtered("master"), async (world) => {
  const pull = await approved(world, server("app", "small"));
  await world.sweep();
  expect(pull.gate.state).toBe("pending");
  await world.command(pull, "mira", "plan");
  pull.approve("tomas");
  await world.command(pull, "mira", "apply");
  expect([world.serverIn("app"), pull.gate.state]).toEqual(["small", "success"]);
});

story(
  "a merge that passed is reported after its filter changes",
  filtered("main", { mode: "after-merge" }),
  async (world) => {
    await landed(world, server("app", "small"));
    const pull = await approved(world, server("app", "large"));
    pull.merge("mira");
    // The merge's runs are lost, and the filter changes before the sweep.
    world.pending.length = 0;
    const path = ".github/workflows/app.yml";
    world.push({
      [path]: world.objects.filesOf(world.tip)[path].replace(/(paths:\n.*\n\s+branches:\n\s+- )main/, "$1qa"),
    });
    await world.sweep();
    expect(world.issues.map(({ title }) => title)).toEqual(["#2 was merged without being applied (app.yml for app)"]);
  },
);

story("qa's drift check does not offer main's code", byBranch(), async (world) => {
  await landed(world, server("app", "large"), "apply");
  const pull = openInto(world, "qa", server("app", "small"));
  await world.settle();
  pull.approve("tomas");
  await world.command(pull, "mira", "apply");
  world.hub.settings.requiredStatuses = ["planlock/gate/qa"];
  pull.merge("mira");
  await world.sweep();
  await world.checkDrift();
  expect(world.issues).toEqual([]);
  expect(world.runs.at(-1).jobs[0].step.outputs.summary).toContain("Give the `branch` input");
});

const mainOnly = { files: stack("app"), workflows: [{ name: "planlock", branches: ["main"] }] };

story("the sweep reports an applied pull request that was merged past the filter", mainOnly, async (world) => {
  const pull = await approved(world, server("app", "small"));
  await world.command(pull, "mira", "apply");
  world.hub.repository.setRef("refs/heads/feature", world.tip);
  pull.retarget("feature", "mira");
  pull.merge("mira", "merge", { bypass: true });
  await world.sweep();
  expect(world.issues.map(({ title }) => title)).toEqual(["#1 left applied changes that its base branch lacks"]);
});
