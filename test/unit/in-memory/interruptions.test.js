// An interrupted apply may have made objects that its state lacks, so nothing but a command repeats it.
import { expect } from "@jest/globals";
import { Fault } from "../../simulator/runner/fault.js";
import { push } from "../../simulator/team/people.js";
import { approved, runWith } from "./steps.js";
import { config, planIdOn, server, stack, story } from "./story.js";

/** Kills the command's job at its first write to the cloud, and lets the sweep find that. */
async function interrupt(world, thread, by, text) {
  thread.say(by, `planlock ${text}`);
  const fault = new Fault("dies in an apply", { below: () => 0 });
  await world.finish(world.start(world.pending[0], { fault }));
  expect(fault.struck).toBe(true);
  world.cloud.locks.clear();
  await world.sweep();
  await world.sweep();
}

const built = ({ cloud }) => [...cloud.objects.values()].map(({ state }) => state);
const sandboxed = { ...stack("app"), ...config({ sandbox: { tag_query: "dir:app" } }) };

story("a sandbox waits for its command, whatever is pushed", { files: sandboxed }, async (world) => {
  const pull = world.openPull(server("app", "small"));
  await world.settle();
  await interrupt(world, pull, "mira", "sandbox");
  push(world, pull.branch, [pull.head], { ...sandboxed, ...server("app", "large") }, "mira");
  await world.sweep();
  expect(built(world)).toEqual(["app/pr-1"]);
  expect(pull.replies.join()).toMatch(/interrupted.*planlock sandbox/s);

  world.cloud.removeOrphans();
  await world.command(pull, "mira", "sandbox");
  expect([built(world), world.serverIn("app/pr-1")]).toEqual([["app/pr-1"], "large"]);
});

story("a sandbox that is over is destroyed, and says what may remain", { files: sandboxed }, async (world) => {
  const [cutShort, whole] = [world.openPull(server("app", "small")), world.openPull(server("app", "large"))];
  await world.settle();
  await interrupt(world, cutShort, "mira", "sandbox");
  await world.command(whole, "mira", "sandbox");
  for (const pull of [cutShort, whole]) pull.close("mira");
  await world.settle();
  const pageOf = ({ replies }) => replies.find((body) => body.includes("is destroyed"));
  expect(pageOf(cutShort)).toContain("One of its applies was interrupted");
  expect(pageOf(whole)).not.toContain("interrupted");
});

story(
  "a drift issue needs a new approval",
  { files: { ...stack("app"), ...server("app", "small") } },
  async (world) => {
    await world.checkDrift();
    const [issue] = world.issues;
    await interrupt(world, issue, "tomas", `apply ${planIdOn(issue)}`);
    await world.checkDrift();
    expect(built(world)).toEqual(["app"]);
    expect(issue.replies.at(-1)).toContain("The apply was interrupted");

    world.cloud.removeOrphans();
    await world.command(issue, "tomas", "plan");
    expect(built(world)).toEqual([]);
    await world.command(issue, "tomas", `apply ${planIdOn(issue)}`);
    expect([built(world), world.issues]).toEqual([["app"], []]);
  },
);

const layered = {
  ...stack("net"),
  ...stack("app"),
  ...config({ dirs: { app: { when_modified: { depends_on: "dir:net" } } } }),
};

story("with split jobs, no later layer follows", { files: layered, example: "split-jobs.yml" }, async (world) => {
  const pull = world.openPull({ ...server("net", "small"), ...server("app", "small") });
  await world.settle();
  pull.approve("tomas");
  await interrupt(world, pull, "mira", "apply");
  expect([built(world), pull.gate.state]).toEqual([["net"], "failure"]);

  world.cloud.removeOrphans();
  await world.command(pull, "mira", "plan");
  expect(built(world)).toEqual([]);
  await world.command(pull, "mira", "apply");
  expect([built(world), pull.gate.state]).toEqual([["net", "app"], "success"]);
});

for (const isSaved of [true, false])
  story(
    `a forced unlock's issue ${isSaved ? "names no" : "names an"} unsaved state`,
    { files: stack("app") },
    async (world) => {
      const pull = await approved(world, server("app", "small"));
      pull.say("mira", "planlock apply");
      await (isSaved ? world.settle() : runWith(world, "cannot save the state"));
      await world.command(pull, "maya", "unlock --force --reason stuck");
      const [{ body }] = world.issues;
      expect(body).toContain("forced the lock");
      expect(/could not save its state.*Restore `errored.tfstate`/s.test(body)).toBe(!isSaved);
    },
  );
