// A slow run publishes what it read, which a faster one may have ended since.
import { expect } from "@jest/globals";
import { Fault } from "../../simulator/runner/fault.js";
import { approved, extra, loseLedger, serverStack } from "./steps.js";
import { config, stack, story, workflowFor } from "./story.js";

const files = { ...serverStack("app"), ...config({ sandbox: { tag_query: "dir:app" } }) };

async function advanceTo(world, [job], operation) {
  while (job.next?.operation !== operation) await world.advance(job, 1);
}

/** Returns a run that has reopened the issue of a sandbox which another run has destroyed. */
async function reopenLate(world) {
  const pull = await approved(world, extra("app"), "sandbox");
  pull.close("mira");
  const fault = new Fault("is refused by the cloud", { below: () => 0 });
  while (world.pending.length > 0) await world.finish(world.start(world.pending[0], { fault }));
  expect(world.issues).toHaveLength(1);

  pull.say("mira", "planlock sandbox --destroy");
  const slow = world.start(world.pending[0]);
  await advanceTo(world, slow.running, "issues/list-for-repo");
  pull.say("mira", "planlock sandbox --destroy");
  await world.finish(world.start(world.pending[0]));
  expect([world.cloud.objects.size, world.issues]).toEqual([0, []]);
  while (world.issues.length === 0) await world.advance(slow.running[0], 1);
  return slow;
}

story("the run closes an issue that it has reopened", { files }, async (world) => {
  await world.finish(await reopenLate(world));
  expect(world.issues).toEqual([]);
});

story("the sweep closes it if that run dies first", { files }, async (world) => {
  const slow = await reopenLate(world);
  slow.fault = new Fault("dies before a write", { below: () => 0 });
  await world.finish(slow);
  expect(world.issues).toHaveLength(1);
  await world.sweep();
  expect(world.issues).toEqual([]);
});

const two = { files: { ...stack("net"), ...stack("app") }, workflows: [workflowFor("net"), workflowFor("app")] };

story("the later workflow's comment follows a freeze that the other has set or lifted", two, async (world) => {
  const pull = await approved(world, { ...extra("net"), ...extra("app") });
  const frozen = () =>
    pull.comments.filter(({ body }) => /^<!-- planlock:(plan|scope) [^]*planlock unfreeze/.test(body));
  await world.command(pull, "maya", "freeze --reason release");
  expect(frozen()).toHaveLength(2);
  await world.command(pull, "maya", "unfreeze");
  expect(frozen()).toHaveLength(0);
});

story("the issue of a sandbox that a lost ledger knew stays open", { files }, async (world) => {
  const pull = await approved(world, extra("app"), "sandbox");
  pull.close("mira");
  const fault = new Fault("is refused by the cloud", { below: () => 0 });
  while (world.pending.length > 0) await world.finish(world.start(world.pending[0], { fault }));
  loseLedger(world);
  world.hub.deployments.length = 0;
  await world.sweep();
  expect(world.issues.map(({ title }) => title)).toEqual(["The sandbox of #1 may still exist"]);
});

const twoWorkflows = {
  files: { ...stack("app"), ...stack("net") },
  workflows: [workflowFor("app"), workflowFor("net")],
};

story("a freeze holds, and says so, although a comment cannot be updated", twoWorkflows, async (world) => {
  const pull = await approved(world, extra("app"));
  const fault = { meet: ({ operation }) => (operation === "issues/update-comment" ? { before: true } : undefined) };
  pull.say("maya", "planlock freeze --reason release");
  for (const delivery of [...world.pending]) await world.finish(world.start(delivery, { fault }));
  expect(pull.replies.join()).toContain("All applies are frozen");
  expect(pull.replies.join()).not.toContain("could not finish");
});

/** Runs the next event, which dies just before it makes this request. */
async function dieBefore(world, operation) {
  const fault = { meet: (request) => (request.operation === operation ? { before: true, kills: true } : undefined) };
  await world.finish(world.start(world.pending[0], { fault }));
}

story(
  "a report that a dead run left undone opens no issue after a reopening",
  { files: stack("app") },
  async (world) => {
    const pull = await approved(world, extra("app"));
    await world.command(pull, "mira", "apply");
    pull.close("mira");
    await dieBefore(world, "issues/create-label");
    pull.reopen("mira");
    await world.sweep();
    expect(world.issues).toEqual([]);
  },
);

story("nor does the next report's issue get closed by a dead run's task", { files: stack("app") }, async (world) => {
  const pull = await approved(world, extra("app"));
  await world.command(pull, "mira", "apply");
  pull.close("mira");
  await world.settle();
  pull.reopen("mira");
  await dieBefore(world, "issues/list-for-repo");
  pull.close("mira");
  await world.sweep();
  expect(world.issues).toHaveLength(1);
});

story(
  "the sweep closes a dirty stack's issue that opened after its release",
  { files: stack("app") },
  async (world) => {
    const pull = await approved(world, extra("app"));
    await world.command(pull, "mira", "apply");
    pull.close("mira");
    await world.settle();
    const [issue] = world.issues;
    await world.command(issue, "mira", "rollback");
    expect(issue.state).toBe("closed");

    // As a slow run does that still has the report to make.
    issue.record.state = "open";
    await world.sweep();
    expect(issue.state).toBe("closed");
  },
);

story(
  "a plan made again on the old base does not pass for one of the new base",
  { files: stack("app") },
  async (world) => {
    const pull = await approved(world, extra("app"));
    world.clock.advance(25 * 3_600_000);
    pull.say("mira", "planlock apply");
    const [job] = world.start(world.pending[0]).running;
    while (job.lastDecided !== "replanning") await world.advance(job, 1);
    world.push({ "app/server.tf": 'resource "terraform_data" "server" {}\n' });
    await world.finish(world.start(world.pending.at(-1)));
    await world.settle();
    expect([pull.gate.state, world.cloud.live("app")]).toEqual(["pending", {}]);
    expect(pull.replies.at(-1)).toContain("is stale");
  },
);

story(
  "a slow `queue` joins no line once the mode has changed",
  { files: { ...files, ...config({ mode: "train" }) } },
  async (world) => {
    const pull = await approved(world, extra("app"));
    pull.say("mira", "planlock queue");
    const slow = world.start(world.pending[0]);
    await advanceTo(world, slow.running, "repos/get-branch-rules");
    world.push(config({ mode: "after-merge" }));
    await world.finish(world.start(world.pending[0]));
    await world.finish(slow);
    await world.sweep();
    expect(pull.comment).toContain("merge, which applies it");
  },
);

story(
  "with split jobs, a change of mode shuts the other gates before its own apply",
  { files: { ...stack("app"), ...stack("net"), ...config({ mode: "after-merge" }) }, example: "split-jobs.yml" },
  async (world) => {
    const other = await approved(world, extra("app"));
    const switching = await approved(world, { ...extra("net"), ...config({}) });
    expect(other.gate.state).toBe("success");
    switching.merge("mira");
    await world.finish(world.start(world.pending[0]));
    const run = world.start(world.pending[0]);
    await world.advance(run.running[0]);
    expect([world.cloud.objects.size, other.gate.state]).toEqual([0, "pending"]);
  },
);
