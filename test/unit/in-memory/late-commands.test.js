// A command is for things as they stood when it was given.
import { expect } from "@jest/globals";
import { Fault } from "../../simulator/runner/fault.js";
import * as people from "../../simulator/team/people.js";
import { approved, extra, failing, landed, pushTo, serverStack, without } from "./steps.js";
import { config, planIdOn, server, stack, story } from "./story.js";

const files = { ...serverStack("app"), ...config({ mode: "train" }) };

story("a slow `unfreeze` does not lift a later freeze", { files }, async (world) => {
  const pull = await approved(world, server("app", "large"));
  await world.command(pull, "maya", "freeze --reason first");
  pull.say("maya", "planlock unfreeze");
  const [slow] = world.pending;
  pull.say("maya", "planlock freeze --reason second");
  await world.finish(world.start(world.pending.at(-1)));
  await world.finish(world.start(slow));
  expect(pull.replies.at(-1)).toContain("second");
  await world.command(pull, "mira", "queue");
  expect(pull.state).toBe("open");
  await world.command(pull, "maya", "unfreeze");
  expect(pull.state).toBe("merged");
});

story("a slow `queue` does not queue a later plan", { files }, async (world) => {
  const pull = await approved(world, server("app", "large"));
  pull.say("mira", "planlock queue");
  const [slow] = world.pending;
  pushTo(world, pull, server("app", "huge"));
  await world.finish(world.start(world.pending.at(-1)));
  pull.approve("tomas");
  await world.finish(world.start(slow));
  await world.settle();
  expect([pull.state, pull.replies.at(-1)]).toEqual(["open", expect.stringContaining("planlock queue")]);
  await world.command(pull, "mira", "queue");
  expect(world.serverIn("app")).toBe("huge");
});

story(
  "a `plan` from before an interrupted apply is no go-ahead",
  { files: { ...stack("app"), ...config({ mode: "after-merge" }) } },
  async (world) => {
    await landed(world, failing("app"));
    const [issue] = world.issues;
    const repair = await approved(world, { ...without(failing("app")), ...server("app", "small"), ...extra("app") });
    issue.say("tomas", "planlock plan");
    const [slow] = world.pending.splice(0);
    repair.merge("mira");
    const fault = new Fault("dies in an apply", { below: () => 0 });
    while (!fault.struck) await world.finish(world.start(world.pending[0], { fault }));
    world.cloud.locks.clear();
    const left = world.cloud.objects.size;
    world.pending.push(slow);
    await world.settle();
    expect([world.cloud.objects.size, issue.replies.at(-1)]).toEqual([left, expect.stringContaining("Refused")]);
  },
);

story("the sweep plans a pull request that was marked ready unheard", { files: stack("app") }, async (world) => {
  const pull = people.propose(world, "draft", { ...stack("app"), ...server("app", "small") }, "mira", { draft: true });
  await world.settle();
  pull.markReady("mira");
  world.pending.splice(0);
  expect(await world.command(pull, "mira", "apply")).toContain("if it is ready already");
  await world.sweep();
  expect(pull.comment).toContain("Saved as");
});

story(
  "a dispatched break-glass that waits for a runner applies no later plan",
  { files: stack("app") },
  async (world) => {
    const pull = world.openPull(server("app", "small"));
    people.dispatch(world, pull, "maya", "planlock apply --break-glass --reason outage");
    world.clock.advance(60_000);
    await world.settle();
    expect([world.serverIn("app"), pull.replies.at(-1)]).toEqual([undefined, expect.stringContaining("Refused")]);

    people.dispatch(world, pull, "maya", "planlock apply --break-glass --reason outage");
    await world.settle();
    expect(world.serverIn("app")).toBe("small");
  },
);

story(
  "a slow `unlock --force` does not drop what was applied after it",
  { files: serverStack("app") },
  async (world) => {
    const pull = await approved(world, server("app", "large"));
    pull.say("maya", "planlock unlock --force --reason stuck");
    const [slow] = world.pending;
    pull.say("mira", "planlock apply");
    await world.finish(world.start(world.pending.at(-1)));
    await world.finish(world.start(slow));
    expect(pull.replies.at(-1)).toContain("`app` has applied changes that the base branch lacks");
    expect(world.issues).toEqual([]);

    await world.command(pull, "maya", "unlock --force --reason stuck");
    expect(world.issues.map(({ title }) => title)).toEqual([expect.stringContaining("was forced")]);
  },
);

story(
  "a refused command that finds its pull request merged opens the issue",
  { files: stack("app") },
  async (world) => {
    await landed(world, extra("app"), "apply");
    const pull = await approved(world, { "app/a.tf": null, ...failing("app") });
    await world.command(pull, "mira", "apply");
    const id = planIdOn({ body: await world.command(pull, "rana", "rollback") });
    pull.say("rana", `planlock apply ${id}`);
    pull.merge("maya", "merge", { bypass: true });
    await world.settle();
    expect(world.issues.map(({ title }) => title)).toContainEqual(expect.stringContaining(`#${pull.number} `));
  },
);
