import * as code from "../../simulator/team/code.js";
import { config, planIdOn, server, stack, story, workflowFor } from "./story.js";

const gateOf = ({ gate }) => `${gate.state}: ${gate.description}`;
const shownOn = ({ comments }) => comments.map(({ body }) => body).join("\n");

async function approveAndApply(world, pull) {
  await world.settle();
  pull.approve("tomas");
  await world.command(pull, "tomas", "apply");
}

async function build(world, files) {
  const pull = world.openPull(files);
  await approveAndApply(world, pull);
  pull.merge();
  await world.settle();
}

describe("a stack that one workflow deletes", () => {
  const DELETION = { "old/backend.tf": null, "old/server.tf": null };
  const hidden = (state) => ({
    "its workflow's `backend-config`": [{ "app/backend.tf": code.backend() }, { "backend-config": `prefix=${state}` }],
    "a variable": [{ "app/backend.tf": code.backendByVariable(state) }],
    "its code, and a variable the deleted one's": [
      { ...stack("app", state), "old/backend.tf": code.backendByVariable("old") },
    ],
  });
  const repository = ([files, inputs], settings = {}) => ({
    files: { ...config(settings), ...stack("old"), ...files },
    workflows: [workflowFor("old"), workflowFor("app", { inputs: { "working-directory": "app", ...inputs } })],
  });

  async function deleting(world) {
    // Neither workflow applies to a state that the code of both names, so `app` has its own until `old` is built.
    const backend = { "app/backend.tf": world.objects.filesOf(world.tip)["app/backend.tf"] };
    world.push(stack("app", "elsewhere"));
    await build(world, server("old", "large"));
    world.push(backend);
    await world.sweep();
    const pull = world.openPull(DELETION);
    await world.settle();
    return pull;
  }

  for (const [what, given] of Object.entries(hidden("old"))) {
    story(`is not destroyed where ${what} gives another the state`, repository(given), async (world) => {
      const pull = await deleting(world);
      expect(gateOf(pull)).toMatch(/^failure: old is deleted from one workflow/);
      expect(pull.comment).not.toContain("planlock destroy");
      await world.command(pull, "mira", "destroy old");
      await approveAndApply(world, pull);
      expect(world.serverIn("old")).toBe("large");

      await world.command(pull, "maya", "abandon old --reason it has moved");
      expect(pull.gate.state).toBe("success");
    });
  }

  for (const [what, given] of Object.entries(hidden("app"))) {
    story(`is destroyed where ${what} gives the other a state of its own`, repository(given), async (world) => {
      const pull = await deleting(world);
      expect(pull.comment).toContain("planlock destroy");
      await world.command(pull, "mira", "destroy old");
      await approveAndApply(world, pull);
      expect([world.serverIn("old"), pull.gate.state]).toEqual([undefined, "success"]);
    });
  }

  story("waits for the other's answer", repository(Object.values(hidden("app"))[0]), async (world) => {
    const pull = world.openPull(DELETION);
    await world.settle();
    expect(gateOf(pull)).toMatch(/^pending: It is not known yet whether app\.yml/);
    await world.command(pull, "mira", "sweep");
    expect(pull.comment).toContain("planlock destroy");
  });

  const onMerge = repository(Object.values(hidden("old"))[0], { mode: "after-merge" });
  story("by a push is not destroyed from its issue either", onMerge, async (world) => {
    await build(world, server("old", "large"));
    world.push(DELETION);
    await world.settle();
    const [issue] = world.issues;
    expect(issue.body).toContain("another has a stack with the same state");
    await world.command(issue, "maya", "abandon old --reason it has moved");
    expect([world.issues, world.serverIn("old")]).toEqual([[], "large"]);
  });
});

describe("a stack that reads the state of another workflow's", () => {
  const output = (value) => ({ "net/output.tf": code.output(value) });
  const READER = { "app/reads.tf": code.reader("copy", "net", "shared") };
  const copyIn = (world) => world.cloud.live("app")["terraform_data.copy"];
  const repository = (settings = {}, example = "one-job.yml") => ({
    ...{ files: { ...config(settings), ...stack("net"), ...stack("app") }, example },
    workflows: [workflowFor("net"), workflowFor("app")],
  });

  async function built(world) {
    const pull = world.openPull({ ...output("first"), ...READER });
    await approveAndApply(world, pull);
    await approveAndApply(world, pull);
    pull.merge();
    await world.settle();
  }

  for (const [mode, example] of [["before-merge"], ["after-merge"], ["train"], ["before-merge", "split-jobs.yml"]]) {
    story(
      `holds the gate until it has the new output: ${mode} ${example ?? ""}`,
      repository({ mode }, example),
      async (world) => {
        await built(world);
        const pull = world.openPull(output("second"));
        await approveAndApply(world, pull);
        expect([pull.gate.state, copyIn(world)]).toEqual(["pending", "first"]);

        await approveAndApply(world, pull);
        expect([pull.gate.state, copyIn(world)]).toEqual(["success", "second"]);
        pull.merge();
        await world.sweep();
        expect(world.issues).toEqual([]);
      },
    );
  }

  story("does not apply a plan that was made from an earlier output", repository(), async (world) => {
    await build(world, output("first"));
    const reading = world.openPull(READER);
    await world.settle();
    reading.approve("tomas");
    await approveAndApply(world, world.openPull(output("second")));
    await world.command(reading, "tomas", "apply");
    expect([copyIn(world), shownOn(reading)]).toEqual([undefined, expect.stringContaining("second")]);
  });

  story(
    "has drifted once a direct push has changed that output",
    repository({ mode: "after-merge" }),
    async (world) => {
      await built(world);
      world.push(output("second"));
      await world.settle();
      await world.command(world.issues[0], "tomas", `apply ${planIdOn(world.issues[0])}`);
      await world.checkDrift();
      await world.command(world.issues[0], "tomas", `apply ${planIdOn(world.issues[0])}`);
      expect([copyIn(world), world.issues]).toEqual(["second", []]);
    },
  );

  story("does not show a secret of that state", repository(), async (world) => {
    await build(world, { "net/secret.tf": code.secretOutput });
    const pull = world.openPull({ "app/reads.tf": code.reader("copy", "net", "password") });
    await approveAndApply(world, pull);
    const logs = world.runs.flatMap(({ jobs }) => jobs.flatMap(({ log }) => log));
    expect([shownOn(pull), ...logs].join()).not.toContain(copyIn(world));
    expect(copyIn(world)).toMatch(/^SECRET-/);
  });

  story(
    "is planned with a stack that its `depends_on` names",
    repository({ dirs: { app: { when_modified: { depends_on: "dir:net" } } } }),
    async (world) => {
      await world.sweep();
      const pull = world.openPull(server("net", "large"));
      await world.settle();
      expect(shownOn(pull)).toContain("`app.yml`");
    },
  );
});

const forEnvironment = (name) => ({
  name,
  inputs: { "working-directory": "app", "backend-config": `prefix=${name}`, "var-files": `${name}.tfvars` },
});
const byVarFile = {
  files: {
    ...{ "app/backend.tf": code.backend(), "app/size.tf": code.variable("size", 'default = "small"') },
    ...{ "app/server.tf": code.resource("server", "var.size"), "app/dev.tfvars": "", "app/prod.tfvars": "" },
    ...config({ mode: "after-merge" }),
  },
  workflows: ["dev", "prod"].map(forEnvironment),
};

story("a gate that waited for a workflow to see the new base passes once it has", byVarFile, async (world) => {
  const pull = world.openPull({ "app/prod.tfvars": 'size = "large"\n' });
  await world.settle();
  world.push({ "app/notes.tf": "# Hello\n" });
  await world.settle();
  expect(pull.gate.state).toBe("success");
});
