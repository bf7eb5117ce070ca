import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { marker } from "../monorepo/marker.js";
import { stackTable } from "../monorepo/stack-table.js";
import { approveAndApply, command, runNewest } from "../monorepo/turns.js";
import { CONFIG, lockedStacks, pointing, seedServer, serverIn, SMOKE_TEST, stackIn, without } from "./stacks.js";

story("a stack whose address is in the job moves with no command", { files: stackIn("app") }, async (world) => {
  world.defaults.env.TF_HTTP_ADDRESS = world.stateBackend.address("app");
  seedServer(world, "app");
  const pull = world.openPull({ files: { ...without("app"), ...stackIn("platform/app") } });
  expect((await runNewest(world)).result).toBe("no-changes");
  expect(pull.gate.state).toBe("success");
  expect((await command(world, pull, "destroy app")).summary).toContain("No stack here matches `app`");
});

story(
  "a dirty stack keeps its lock and its waiter through new steps and a move",
  { files: (world) => ({ ...stackIn("app"), "app/backend.tf": world.backend("app") }) },
  async (world) => {
    seedServer(world, "app");
    const pull = world.openPull({ files: { "app/main.tf": marker("server", '"second"') } });
    await runNewest(world);
    await approveAndApply(world, pull);
    const waiter = world.openPull({ author: "ines", files: { "app/cache.tf": marker("cache") } });
    await runNewest(world);

    const moved = { ...without("app"), ...stackIn("new", "third"), "new/backend.tf": world.backend("app") };
    pull.push({ ...moved, [CONFIG]: SMOKE_TEST });
    await runNewest(world);
    expect(stackTable(pull)).toEqual({ new: "Saved" });
    expect(lockedStacks(world)).toEqual(["#1 new dirty"]);
    expect(waiter.gate.description).toMatch(/#1 holds/);

    expect((await approveAndApply(world, pull)).result).toBe("applied");
    expect((await command(world, pull, "rollback")).code).toBe(0);
    expect(serverIn(world, "app")).toBe("live");
    expect(lockedStacks(world)).toEqual(["#2 app"]);
  },
);

story(
  "a stack that is pointed at another state leaves the old one to be destroyed or abandoned",
  { files: (world) => ({ ...stackIn("app"), [CONFIG]: pointing(world, { app: "old" }) }) },
  async (world) => {
    seedServer(world, "old");
    const pull = world.openPull({ files: { [CONFIG]: pointing(world, { app: "new" }) } });
    await runNewest(world);
    expect(stackTable(pull)).toEqual({ app: "Saved", "app@earlier": "Deleted" });

    await command(world, pull, "destroy app@earlier");
    await approveAndApply(world, pull);
    expect([serverIn(world, "old"), serverIn(world, "new")]).toEqual([undefined, "live"]);
    expect(pull.gate.state).toBe("success");
    pull.merge();
    await runNewest(world);
    expect(lockedStacks(world)).toEqual([]);
  },
);

story(
  "a deleted stack is not destroyed while an unchanged one opens its state, or may",
  {
    files: (world) => ({
      ...{ ...stackIn("blue"), ...stackIn("green") },
      [CONFIG]: pointing(world, { blue: "one", green: "one" }),
    }),
  },
  async (world) => {
    seedServer(world, "one");
    const pull = world.openPull({ files: without("blue") });
    const mend = world.faults.inject("state/read", "error-before", { status: 403, times: 100 });
    await runNewest(world);
    expect(stackTable(pull)).toEqual({ blue: "Deleted or moved" });
    expect(pull.comment).toContain("`blue` could not be opened");
    expect(pull.comment).not.toContain("planlock destroy");

    mend();
    await command(world, pull, "destroy blue");
    await world.settle();
    expect(pull.gate.state).toBe("success");
    expect(world.ledger().changes["#1"].stacks.map(({ name }) => name)).toEqual(["green"]);
    expect(serverIn(world, "one")).toBe("live");
  },
);

story(
  "with split jobs, one environment moves and keeps its rules, and each stack is opened by a job of its own environment",
  {
    example: "split-jobs.yml",
    files: (world) => ({
      ...{ ...stackIn("dev"), ...stackIn("prod") },
      [CONFIG]: pointing(
        world,
        { dev: "dev", prod: "prod" },
        { dev: { github_environment: "staging" }, prod: { github_environment: "prod" } },
      ),
    }),
  },
  async (world) => {
    for (const state of ["dev", "prod"]) seedServer(world, state);
    const config = pointing(world, { test: "dev", prod: "prod" }, { prod: { github_environment: "prod" } });
    const pull = world.openPull({ files: { ...without("dev"), ...stackIn("test", "second"), [CONFIG]: config } });
    const run = await runNewest(world);
    expect(run.named("plan").map(({ environment }) => environment)).toContain("prod-plan");
    expect(stackTable(pull)).toEqual({ test: "Saved" });
    const applied = await approveAndApply(world, pull);
    expect(applied.named("apply").map(({ environment }) => environment)).toEqual(["staging-apply"]);
    expect([serverIn(world, "dev"), serverIn(world, "prod")]).toEqual(["second", "live"]);
  },
);

story(
  "after-merge applies a move with a change, and leaves nothing outstanding",
  { files: (world) => ({ ...stackIn("app"), [CONFIG]: pointing(world, { app: "app" }, { mode: "after-merge" }) }) },
  async (world) => {
    seedServer(world, "app");
    const config = pointing(world, { new: "app" }, { mode: "after-merge" });
    const pull = world.openPull({ files: { ...without("app"), ...stackIn("new", "second"), [CONFIG]: config } });
    await runNewest(world);
    pull.approve("tomas");
    pull.merge();
    await runNewest(world, "push");
    expect(serverIn(world, "app")).toBe("second");
    expect([world.issues, lockedStacks(world)]).toEqual([[], []]);
  },
);

story(
  "a stack that moves out of the working directory is not taken for deleted",
  { files: stackIn("app"), inputs: { "working-directory": "app" } },
  async (world) => {
    world.defaults.env.TF_HTTP_ADDRESS = world.stateBackend.address("app");
    seedServer(world, "app");
    const pull = world.openPull({ files: { ...without("app"), ...stackIn("new") } });
    await runNewest(world);
    expect(pull.comment).not.toContain("planlock destroy");
    await world.settle();
    expect(pull.gate.state).toBe("failure");
    expect(pull.comment).toContain("`app` has moved to `new`");
  },
);

const ADDRESS_IN_STEPS = `
workflows:
  - tag_query: ""
    plan: [{ type: init, env: &env { TF_HTTP_ADDRESS: $STATE } }, { type: plan, env: *env }]
`;

story(
  "where no setting shows the address, the state's lineage shows a move",
  { files: { ...stackIn("app"), [CONFIG]: ADDRESS_IN_STEPS } },
  async (world) => {
    for (const name of ["STATE", "TF_HTTP_ADDRESS"]) world.defaults.env[name] = world.stateBackend.address("app");
    seedServer(world, "app");
    const pull = world.openPull({ files: { ...without("app"), ...stackIn("new") } });
    await runNewest(world);
    expect(pull.gate.state).toBe("success");
    const known = Object.values(world.ledger().states).map(({ identity, lineage }) => [identity, lineage]);
    expect(known).toEqual([[undefined, world.state("app").lineage]]);
  },
);

story(
  "a new stack that is applied and then pointed at another state stays dirty on the first",
  { files: stackIn("other") },
  async (world) => {
    world.defaults.env.TF_HTTP_ADDRESS = world.stateBackend.address("other");
    const pull = world.openPull({ files: { ...stackIn("app"), [CONFIG]: pointing(world, { app: "first" }) } });
    await runNewest(world);
    await approveAndApply(world, pull);
    pull.push({ [CONFIG]: pointing(world, { app: "second" }) });
    await world.settle();
    expect(stackTable(pull)).toEqual({ app: "Saved", "app@earlier": "Deleted" });

    await command(world, pull, "destroy app@earlier");
    await approveAndApply(world, pull);
    expect([serverIn(world, "first"), serverIn(world, "second")]).toEqual([undefined, "live"]);
    expect([pull.gate.state, lockedStacks(world)]).toEqual(["success", ["#1 app dirty"]]);
  },
);
