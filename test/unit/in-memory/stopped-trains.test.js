// A line that has stopped says so, and every way that it advises can be taken.
import { expect } from "@jest/globals";
import { failingResource, resource } from "../../simulator/team/code.js";
import { extra, failing, landed, settleWith } from "./steps.js";
import { config, planIdOn, server, stack, story } from "./story.js";

const files = { ...stack("app"), ...stack("net"), ...config({ mode: "train" }) };
const FAILS = { "app/fails.tf": failingResource("fails", "plain") };
const REPAIR = { "app/fails.tf": null };

async function queued(world, edits) {
  const pull = world.openPull(edits);
  await world.settle();
  pull.approve("tomas");
  await world.command(pull, "tomas", "queue");
  return pull;
}

/** The fault is in the branch, so a rollback to its tip fails too. */
async function stopTrain(world) {
  world.push(FAILS);
  await world.settle();
  await queued(world, server("app", "small"));
  return world.issues.find(({ title }) => title.startsWith("The train"));
}

async function adoptAndMerge(world, pull) {
  await world.command(pull, "tomas", "adopt app");
  pull.approve("tomas");
  await world.command(pull, "tomas", "apply");
  pull.merge("mira");
  await world.settle();
}

story("a repair in line behind a stopped train is told to adopt", { files }, async (world) => {
  const issue = await stopTrain(world);
  expect(issue.body).toContain("open a pull request that repairs it, and comment `planlock adopt app` there");

  const [other, repair] = [await queued(world, server("net", "small")), await queued(world, REPAIR)];
  expect(other.comment).toContain("The line has stopped");
  expect(other.comment).not.toMatch(/adopt|Nothing to do/);
  expect(repair.comment).toContain("comment `planlock adopt app` if this pull request is the repair");

  await adoptAndMerge(world, repair);
  expect(world.issues).toEqual([]);
  expect([other.state, world.serverIn("net")]).toEqual(["merged", "small"]);
});

story("so is one whose train waits for a failed apply of a drift issue", { files }, async (world) => {
  world.push(FAILS);
  await world.checkDrift();
  const [issue] = world.issues;
  await world.command(issue, "tomas", `apply ${planIdOn(issue)}`);

  const repair = await queued(world, { ...REPAIR, ...server("app", "small") });
  expect(repair.comment).toContain("comment `planlock adopt app` if this pull request is the repair");
  await adoptAndMerge(world, repair);
  expect(world.cloud.live("app")).toEqual({ "terraform_data.server": "small" });
});

story("a stopped train that its branch has overtaken offers no plan of its own", { files }, async (world) => {
  const issue = await stopTrain(world);
  await world.command(issue, "tomas", "plan");
  const id = planIdOn(issue);
  world.push({ ...REPAIR, ...server("app", "large") });
  await world.settle();

  expect(issue.body).toContain("so it cannot be finished");
  expect(issue.body).not.toContain("planlock apply");
  expect(await world.command(issue, "tomas", `apply ${id}`)).toContain("Comment `planlock rollback` here");

  await world.command(issue, "tomas", "rollback");
  await world.command(issue, "rana", `apply ${planIdOn({ body: issue.replies.at(-1) })}`);
  expect(world.cloud.live("app")).toEqual({ "terraform_data.server": "large" });
  expect(world.issues).toEqual([]);
});

story("nor does a later run apply it, once it has been planned again", { files }, async (world) => {
  const pull = world.openPull({ ...server("app", "small"), ...extra("app") });
  await world.settle();
  pull.approve("tomas");
  pull.say("tomas", "planlock queue");
  await settleWith(world, "dies in an apply");
  world.push({ "app/b.tf": resource("b", '"2"') });
  await world.settle();
  const [issue] = world.issues;
  await world.command(issue, "tomas", "plan");
  world.cloud.locks.clear();

  world.push(config({ mode: "before-merge" }));
  await world.sweep();
  expect(world.serverIn("app")).toBeUndefined();
  expect(issue.body).toContain("so it cannot be finished");
});

const unreviewed = config({ mode: "train", apply_requirements: { checks: [{ approved: { enabled: false } }] } });

story(
  "a rollback's id applies no later plan, even where no approval is needed",
  { files: { ...stack("app"), ...unreviewed } },
  async (world) => {
    await landed(world, extra("app"), "queue");
    await landed(world, { "app/a.tf": null, ...failing("app") }, "queue");
    const [issue] = world.issues;
    const id = planIdOn({ body: issue.replies.findLast((text) => text.includes("## Rollback")) });
    world.push(server("app", "small"));
    await world.settle();
    await world.command(issue, "tomas", `apply ${id}`);
    expect([world.serverIn("app"), issue.state]).toEqual([undefined, "open"]);

    await world.command(issue, "tomas", "rollback");
    await world.command(issue, "mira", `apply ${planIdOn({ body: issue.replies.at(-1) })}`);
    expect(world.serverIn("app")).toBe("small");
  },
);
