// A merge's approval is for one apply, so a person has to ask for another.
import { expect } from "@jest/globals";
import { Fault } from "../../simulator/runner/fault.js";
import { failing } from "./steps.js";
import { config, planIdOn, server, stack, story } from "./story.js";

const files = { ...stack("app"), ...config({ mode: "after-merge" }) };

story("neither a push nor a sweep tries a failed apply again", { files }, async (world) => {
  const pull = world.openPull(server("app", "small"));
  await world.settle();
  pull.approve("tomas");
  pull.merge("mira");
  const merged = world.pending.find(({ event }) => event.name === "push");
  await world.finish(world.start(merged, { fault: new Fault("is refused by the cloud", { below: () => 0 }) }));
  await world.settle();

  world.push({ "README.md": "Hello" }, "ines");
  await world.sweep();
  const [issue] = world.issues;
  expect(world.serverIn("app")).toBeUndefined();
  expect(issue.body).toMatch(/The apply of `app` failed.*planlock plan/s);

  await world.command(issue, "mira", "plan");
  expect([world.serverIn("app"), world.issues]).toEqual(["small", []]);
});

const undoing = { files: { ...stack("app"), ...config({ mode: "after-merge", rollback: { auto: true } }) } };

for (const isPlannedFirst of [false, true]) {
  const name = `an approval from before a rollback does not count ${isPlannedFirst ? "after" : "before"} the next plan`;
  story(name, undoing, async (world) => {
    world.push({ ...server("app", "small"), ...failing("app") });
    await world.settle();
    const [issue] = world.issues;
    const apply = `apply ${planIdOn(issue)}`;
    issue.say("rana", `planlock ${apply}`);
    const late = world.pending.splice(0);
    world.clock.advance(5000);
    await world.command(issue, "tomas", apply);
    expect(issue.body).toContain("was rolled back");
    const applies = () =>
      world.runs.flatMap(({ jobs }) => jobs).filter(({ step }) => step.outputs.result === "apply-failed").length;

    if (isPlannedFirst) await world.command(issue, "mira", "plan");
    world.pending.push(...late);
    await world.settle();
    expect(issue.replies.at(-1)).toContain("is newer than this command");
    await world.command(issue, "mira", "plan");
    expect([applies(), issue.body]).toEqual([1, expect.stringContaining(apply)]);
  });
}

story("one for another stack still does", { files: { ...undoing.files, ...stack("net") } }, async (world) => {
  world.push({ ...server("app", "small"), ...failing("app"), ...server("net", "small") });
  await world.settle();
  const [issue] = world.issues;
  for (const id of /apply (\w{8}) (\w{8})/.exec(issue.body).slice(1)) issue.say("tomas", `planlock apply ${id}`);
  world.clock.advance(5000);
  await world.settle();
  expect([world.serverIn("app"), world.serverIn("net")]).toEqual([undefined, "small"]);
});
