// One pull request's trouble never stops another's.
import { expect } from "@jest/globals";
import { approved, extra, loseLedger } from "./steps.js";
import { config, server, stack, story } from "./story.js";

const files = (settings = {}) => ({ files: { ...stack("app"), ...config(settings) } });
const lastResults = (world, count) => world.runs.slice(-count).map(({ jobs }) => jobs[0].step.outputs.result);

const TROUBLES = {
  hidden: (pull) => pull.hide("maya"),
  locked: (pull) => (pull.close("maya"), pull.lock()),
};

for (const [name, trouble] of Object.entries(TROUBLES)) {
  story(`a holder that is ${name} hands its lock on, and the sweep passes`, files(), async (world) => {
    const [holder, waiter] = [await approved(world, extra("app")), await approved(world, server("app", "small"))];
    trouble(holder);
    await world.settle();
    expect(waiter.gate.description).toBe("Plan: 1 to add.");
    await world.sweep();
    expect(lastResults(world, 1)).toEqual(["done"]);
  });

  story(
    `a dirty holder that is ${name} keeps its lock through a rebuild, until it is forced`,
    files(),
    async (world) => {
      const [holder, waiter] = [await approved(world, extra("app")), await approved(world, server("app", "small"))];
      await world.command(holder, "mira", "apply");
      trouble(holder);
      await world.settle();
      loseLedger(world);
      expect(await world.command(waiter, "maya", "rebuild --reason lost")).toContain("is rebuilt with 1 holder");
      expect(waiter.gate.description).toContain("#1 holds app");

      await world.command(world.issues[0], "maya", "unlock --force --reason hidden");
      expect(waiter.gate.description).toMatch(/^Plan: /);
    },
  );
}

story("a waiter that vanishes without an event is passed over at its turn", files(), async (world) => {
  const pulls = [];
  for (const size of ["small", "medium", "large"]) pulls.push(await approved(world, server("app", size)));
  pulls[1].hide("maya");
  world.pending.length = 0;
  pulls[0].close("mira");
  await world.settle();
  expect(pulls[2].gate.description).toBe("Plan: 1 to add.");
});

story("a member that vanishes does not stop the train", files({ mode: "train" }), async (world) => {
  const [gone, other] = [await approved(world, extra("app")), await approved(world, server("app", "small"))];
  for (const pull of [gone, other]) {
    pull.say("mira", "planlock queue");
    await world.finish(world.start(world.pending.at(-1)));
  }
  Object.assign(gone.record, { state: "closed", hidden: true });
  await world.settle();
  expect(other.state).toBe("merged");
  expect(world.cloud.live("app")).toEqual({ "terraform_data.server": "small" });
});

story("a new plan on a locked conversation fails its run, since nobody can read it", files(), async (world) => {
  const pull = world.openPull(extra("app"));
  pull.lock();
  await world.settle();
  const gate = { state: "error", description: expect.stringContaining("cannot comment on #1") };
  expect([lastResults(world, 1), pull.gate]).toEqual([["error"], gate]);
  await world.sweep();
  expect([lastResults(world, 1), pull.gate]).toEqual([["done"], gate]);
});

const afterMerge = files({ mode: "after-merge" });

for (const method of ["merge", "squash"])
  story(`a ${method} that the API is late to notice keeps its approval`, afterMerge, async (world) => {
    const pull = await approved(world, server("app", "small"));
    pull.lag(120_000);
    pull.merge("mira", method);
    await world.finish(world.start(world.pending.find(({ event }) => event.name === "push")));
    expect(world.issues[0].body).toContain("No pull request showed this plan");

    await world.settle();
    expect([world.serverIn("app"), world.issues]).toEqual(["small", []]);
  });

story("so does one whose close arrives at any moment of its push's run", afterMerge, async (world) => {
  for (let requests = 1; requests < 20; requests++) {
    const pull = await approved(world, server("app", `size-${requests}`));
    pull.lag(120_000);
    pull.merge("mira");
    const push = world.start(world.pending.find(({ event }) => event.name === "push"));
    await world.advance(push.running[0], requests);
    await world.finish(world.start(world.pending[0]));
    await world.settle();
    expect([world.serverIn("app"), world.issues]).toEqual([`size-${requests}`, []]);
    world.clock.advance(120_000);
  }
});

story("so does one whose commit GraphQL is late to name", afterMerge, async (world) => {
  const pull = await approved(world, server("app", "small"));
  pull.record.commitLags = true;
  pull.merge("mira");
  await world.finish(world.start(world.pending.find(({ event }) => event.name === "push")));
  await world.settle();
  expect([world.serverIn("app"), world.issues]).toEqual(["small", []]);
});

story("the sweep finds that a duplicate of a merge has nothing left to change", afterMerge, async (world) => {
  const [first, duplicate] = [
    await approved(world, server("app", "small")),
    await approved(world, server("app", "small")),
  ];
  first.merge("mira");
  await world.sweep();
  expect(duplicate.gate.description).toBe("No stack is affected.");
});

for (const command of ["destroy old", "abandon old --reason unused"]) {
  const withOld = { files: { ...afterMerge.files, ...stack("old") } };
  story(`a duplicate of a merged deletion is brought up to date by \`${command}\``, withOld, async (world) => {
    const deletion = Object.fromEntries(Object.keys(stack("old")).map((path) => [path, null]));
    const [first, duplicate] = [await approved(world, deletion), await approved(world, deletion)];
    await world.command(first, "maya", "abandon old --reason unused");
    first.merge("mira");
    await world.settle();
    expect(duplicate.gate.description).toContain("deletes");

    await world.command(duplicate, "maya", command);
    expect(duplicate.gate.description).toBe("No stack is affected.");
  });
}

story("a merge that fires no push is applied without waiting for the sweep", afterMerge, async (world) => {
  (await approved(world, server("app", "small"))).merge("mira");
  world.drop(world.pending.find(({ event }) => event.name === "push"));
  await world.settle();
  expect(world.serverIn("app")).toBe("small");
});

story("a merge that fires a push starts no third run", afterMerge, async (world) => {
  (await approved(world, server("app", "small"))).merge("mira");
  await world.settle();
  expect(lastResults(world, 2)).toEqual(["released", "applied"]);
});

story("the sweep plans again where the reviewed plan's report has expired", afterMerge, async (world) => {
  const pull = await approved(world, server("app", "small"));
  for (const artifact of world.hub.artifacts) artifact.expire();
  await world.sweep();
  pull.merge("mira");
  await world.settle();
  expect(world.serverIn("app")).toBe("small");
});
