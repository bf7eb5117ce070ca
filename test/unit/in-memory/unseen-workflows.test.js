import { parse, stringify } from "yaml";
import { config, server, stack, story, workflowFor } from "./story.js";

const files = { ...config({}), ...stack("net"), ...stack("app") };
const TWO = { files, workflows: [workflowFor("net"), workflowFor("app")] };
const APP = ".github/workflows/app.yml";
const BOTH = { ...server("net", "large"), ...server("app", "large") };
const REMARK = { "net/remark.tf": "# Nothing to apply.\n" };
const WAITING = { state: "pending", description: expect.stringMatching(/^Waiting for app\.yml/) };

/** Runs what is due, apart from the runs of `app.yml`, which are returned. */
async function withoutApp(world) {
  const late = world.pending.filter(({ workflow }) => workflow.file === "app.yml");
  for (const delivery of late) world.drop(delivery);
  await world.settle();
  return late;
}

async function retireFrom(world, pull) {
  const [, id] = /planlock retire ([0-9a-f]{8})/.exec(pull.comment);
  pull.say("maya", `planlock retire ${id} --reason it never runs`);
  await withoutApp(world);
}

for (const example of ["one-job.yml", "split-jobs.yml"]) {
  story(`the gate waits for a workflow that has never run, with ${example}`, { ...TWO, example }, async (world) => {
    const pull = world.openPull({ ...REMARK, ...server("app", "large") });
    await withoutApp(world);
    expect(pull.gate).toEqual(WAITING);

    await world.command(pull, "mira", "plan");
    pull.approve("tomas");
    await world.command(pull, "tomas", "apply");
    expect([pull.gate.state, world.serverIn("app")]).toEqual(["success", "large"]);
  });
}

story("a change that cannot affect such a workflow does not wait for it", TWO, async (world) => {
  const pull = world.openPull(REMARK);
  await world.settle();
  expect(pull.gate.state).toBe("success");
});

story("a first run for another pull request does not open the gate", TWO, async (world) => {
  const pull = world.openPull({ ...REMARK, ...server("app", "large") });
  await withoutApp(world);
  world.openPull({ "app/remark.tf": "# Nothing to apply.\n" });
  await world.settle();
  pull.say("mira", "planlock status");
  await world.settle();
  expect(pull.replies.at(-1).match(/Workflow /g)).toHaveLength(2);
  expect(pull.gate).toEqual(WAITING);
});

story("a workflow whose directory an expression hides is awaited by any change, once", TWO, async (world) => {
  const text = world.objects.filesOf(world.tip)[APP];
  world.push({ [APP]: text.replace("working-directory: app", "working-directory: ${{ vars.DIRECTORY }}") });
  const pull = world.openPull(REMARK);
  await withoutApp(world);
  expect(pull.gate).toEqual(WAITING);

  await world.command(pull, "mira", "plan");
  const next = world.openPull({ "net/other.tf": "# Nor here.\n" });
  await world.settle();
  expect([pull.gate.state, next.gate.state]).toEqual(["success", "success"]);
});

story("one workflow never waits for itself", { files, workflows: [workflowFor("app")] }, async (world) => {
  const text = world.objects.filesOf(world.tip)[APP];
  world.push({ [APP]: text.replace("working-directory: app", "working-directory: ${{ vars.DIRECTORY }}") });
  const pull = world.openPull({ "app/remark.tf": "# Nothing to apply.\n" });
  await world.settle();
  expect(pull.gate.state).toBe("success");
});

story(
  "a matrix that an expression fills is awaited until a maintainer says that it is known",
  { files, workflows: [workflowFor("app")] },
  async (world) => {
    const workflow = parse(world.objects.filesOf(world.tip)[APP]);
    workflow.jobs.planlock.strategy = { matrix: "${{ fromJSON(vars.DIRECTORIES) }}" };
    workflow.jobs.planlock.steps.at(-1).with["working-directory"] = "${{ matrix.dir }}";
    world.push({ [APP]: stringify(workflow) });
    const pull = world.openPull({ "app/remark.tf": "# Nothing to apply.\n" });
    await world.command(pull, "mira", "plan");
    expect(pull.gate).toEqual({ state: "pending", description: expect.stringContaining("the matrix of app.yml") });

    await world.command(pull, "maya", `${/retire [0-9a-f]{8}/.exec(pull.comment)[0]} --reason all have run`);
    expect(pull.gate.state).toBe("success");
  },
);

story("a workflow that never runs can be retired, and stays so", TWO, async (world) => {
  const pull = world.openPull({ ...REMARK, ...server("app", "large") });
  await withoutApp(world);
  await retireFrom(world, pull);
  expect(pull.gate.state).toBe("success");

  const next = world.openPull({ ...REMARK, ...server("app", "small") });
  await withoutApp(world);
  expect(next.gate.state).toBe("success");
});

story("nothing waits for a workflow that is disabled", TWO, async (world) => {
  world.hub.disabledWorkflows.push("app.yml");
  const pull = world.openPull({ ...REMARK, ...server("app", "large") });
  await withoutApp(world);
  expect(pull.gate.state).toBe("success");
});

story("a workflow that is removed before it has run is no longer awaited", TWO, async (world) => {
  const pull = world.openPull({ ...REMARK, ...server("app", "large") });
  await withoutApp(world);
  world.push({ [APP]: null });
  await world.settle();
  expect(pull.gate.state).toBe("success");
});

story("a new workflow shuts a gate that was green", { ...TWO, files: { ...files, [APP]: null } }, async (world) => {
  const pull = world.openPull({ ...REMARK, ...server("app", "large") });
  await world.settle();
  expect(pull.gate.state).toBe("success");

  world.push(world.workflows.filesOf(world.workflows.all[1]));
  await withoutApp(world);
  expect(pull.gate).toEqual(WAITING);
});

story(
  "the gate waits for a workflow that the pull request adds",
  { ...TWO, files: { ...files, [APP]: null } },
  async (world) => {
    const workflow = world.workflows.filesOf(world.workflows.all[1]);
    const pull = world.openPull({ ...workflow, ...REMARK, ...server("app", "large") });
    const [late] = await withoutApp(world);
    expect(pull.gate).toEqual(WAITING);
    await world.finish(world.start(late));
    expect([pull.gate.state, pull.comments.at(-1).body]).toEqual([
      "pending",
      expect.stringContaining("cannot apply yet"),
    ]);

    pull.push({ ...world.objects.filesOf(pull.head), "app/server.tf": "# To come.\n" });
    await world.settle();
    expect(pull.gate.state).toBe("success");
    pull.merge();
    const rest = world.openPull(BOTH);
    await world.settle();
    rest.approve("tomas");
    await world.command(rest, "tomas", "apply");
    expect([rest.gate.state, world.serverIn("app")]).toEqual(["success", "large"]);
  },
);

story(
  "a retired workflow's drift issue is closed",
  { ...TWO, files: { ...files, ...server("app", "large") } },
  async (world) => {
    const pull = world.openPull(REMARK);
    await world.command(pull, "mira", "plan");
    await world.checkDrift();
    const [issue] = world.issues;
    world.push({ [APP]: null });
    const [command] = /retire [0-9a-f]{8}/.exec(await world.command(issue, "tomas", "plan"));
    await world.command(issue, "maya", `${command} --reason it is removed`);
    expect(world.issues).toEqual([]);
  },
);

story("the sweep tells of a lock that a removed workflow has left", TWO, async (world) => {
  const pull = world.openPull(server("app", "large"));
  await world.command(pull, "mira", "plan");
  world.push({ [APP]: null });
  pull.close("mira");
  await withoutApp(world);
  await world.sweep();
  const [issue] = world.issues;
  expect(issue.title).toBe("#1 holds locks of a workflow that has been removed");

  await world.command(issue, "maya", `${/retire [0-9a-f]{8}/.exec(issue.body)[0]} --reason it is removed`);
  expect(world.issues).toEqual([]);
});

story("a removed workflow's plans lead to its retirement", TWO, async (world) => {
  const pull = world.openPull(server("app", "large"));
  await world.settle();
  await world.command(pull, "mira", "plan");
  world.push({ [APP]: null });
  const [command] = /retire [0-9a-f]{8}/.exec(await world.command(pull, "tomas", "apply"));
  expect(pull.gate.description).toContain(command);

  await world.command(pull, "maya", `${command} --reason it is removed`);
  expect([pull.gate.state, pull.comment]).toEqual(["success", expect.stringContaining("has been retired")]);
});

story("an edit of a workflow on the base is no second scope", TWO, async (world) => {
  const pull = world.openPull(server("app", "large"));
  await world.settle();
  const workflow = parse(world.objects.filesOf(world.tip)[APP]);
  workflow.jobs.planlock.steps.at(-1).with["backend-config"] = "bucket=state";
  world.workflows.edited.add(stringify(workflow));
  world.push({ [APP]: stringify(workflow) });
  pull.close("mira");
  world.pending.length = 0;
  pull.reopen("mira");
  await world.settle();
  expect(pull.comment).toContain("Plan: 1 to add");
});
