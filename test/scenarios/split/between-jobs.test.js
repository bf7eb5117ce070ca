// Other things happen between the jobs of one run.
import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { addresses, resource } from "../spine/app.js";

const files = (world) => ({ "app/backend.tf": world.backend("app") });
const holders = (world) => Object.values(world.ledger().locks).map(({ holder }) => holder);

/** Runs the first job for the newest event, and gives the run's later jobs to be started one by one. */
async function discovered(world) {
  const event = world.events.splice(0).at(-1);
  const steps = [
    { action: "discover" },
    { action: "lock-acquire", inputs: ([{ outputs }]) => ({ request: outputs.request }) },
  ];
  const first = world.start(event, { job: "discover", checkout: false, steps });
  const { request, "plan-matrix": matrix } = (await first.finished).steps[1].outputs;
  const job = (action, inputs, more) =>
    world.start(event, { sameRunAs: first, job: action, action, inputs: { request, ...inputs }, ...more }).finished;
  return {
    plan: (publish) => job("plan", { publish, batch: JSON.parse(matrix)[0].batch }, { staysInProgress: true }),
    report: () => job("report", {}, { staysInProgress: true }),
    settle: () => job("lock-release", {}, { checkout: false }),
  };
}

story("a plan job that publishes by itself takes the locks", { files }, async (world) => {
  world.openPull({ files: { "app/main.tf": resource("a") } });
  const run = await discovered(world);
  expect((await run.plan("true")).result).toBe("planned");
  expect(holders(world)).toEqual(["#1"]);
});

story("a plan is made again if the lock's holder is merged before the report", { files }, async (world) => {
  const first = world.openPull({ files: { "app/one.tf": resource("one") } });
  await world.last();
  first.approve("tomas");
  first.say("mira", "planlock apply");
  await world.last();

  const second = world.openPull({ files: { "app/two.tf": resource("two") } });
  const run = await discovered(world);
  await run.plan("false");
  first.merge("mira");
  await world.settle();
  await run.report();
  await run.settle();
  await world.settle();

  expect(holders(world)).toEqual(["#2"]);
  expect(second.gate.description).toBe("Plan: 1 to add.");
  expect(second.comment).not.toContain("destroy");
});

story(
  "a pull request that is merged before the last job keeps its reviewed plan",
  { files: (world) => ({ ...files(world), ".github/planlock.yml": "mode: after-merge\n" }) },
  async (world) => {
    const pull = world.openPull({ files: { "app/main.tf": resource("a") } });
    await world.last();
    pull.approve("tomas");
    world.push("main", { "README.md": "No stack reads this.\n" });
    await world.settle();

    pull.updateBranch();
    const run = await discovered(world);
    pull.merge("mira");
    await run.settle();

    expect((await world.last()).result).toBe("applied");
    expect(addresses(world)).toEqual(["terraform_data.a"]);
  },
);
