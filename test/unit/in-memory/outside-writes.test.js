// Writes from outside, where they meet applies, modes and people.
import { expect } from "@jest/globals";
import { backend } from "../../simulator/team/code.js";
import { open, status } from "./day-two.js";
import { addRogue, alarmsIn, deploy, empty, files, filesWith, rowsIn, writeState } from "./record.js";
import { approved, dispatch, extra, holdBefore, inBothLayouts, landed, serverStack, settleWith } from "./steps.js";
import { planIdOn, server, story } from "./story.js";

inBothLayouts("closing the issue ends the warning, and the next write gets another", { files }, async (world) => {
  await deploy(world);
  addRogue(world);
  const pull = await open(world, extra("app"));
  await world.sweep();
  expect([pull.comment, await status(world)]).toEqual(Array(2).fill(expect.stringContaining("outside planlock")));
  alarmsIn(world)[0].close("mira");
  await world.sweep();
  expect(pull.comment + (await status(world))).not.toContain("outside planlock");
  addRogue(world);
  await world.command(pull, "mira", "plan");
  expect(alarmsIn(world)).toMatchObject([{ body: expect.stringContaining("- replaced `terraform_data.rogue`") }]);
});

story("closing the issue lifts no block", { files }, async (world) => {
  await deploy(world);
  empty(world);
  await world.checkDrift();
  const [issue] = alarmsIn(world);
  issue.close("mira");
  await world.sweep();
  const drift = world.issues.find(({ body }) => body.includes("holder-drift"));
  const id = world.storedLedger.drift["drift:main:app"].found.fingerprint.slice(0, 8);
  expect(drift.body).toMatch(/emptied outside planlock(?![^]*Apply it)/);
  expect([issue.state, await world.command(drift, "tomas", `apply ${id}`)]).toEqual([
    "open",
    expect.stringContaining("was emptied"),
  ]);
});

story(
  "a merge onto a state that was emptied waits for it to be accepted",
  { files: filesWith({ mode: "after-merge" }) },
  async (world) => {
    await deploy(world, "");
    const pull = await approved(world, extra("app"));
    world.cloud.objects.clear();
    empty(world);
    pull.merge("mira");
    await world.settle();
    const issue = world.issues.find(({ title }) => title.startsWith("Changes merged"));
    expect([world.cloud.live("app"), issue.body]).toEqual([
      {},
      expect.stringContaining("`planlock accept app --reason WHY`"),
    ]);
    await world.command(issue, "maya", "accept app --reason known");
    await world.command(issue, "tomas", `apply ${planIdOn(issue)}`);
    expect([world.serverIn("app"), world.issues]).toEqual(["small", []]);
    expect(rowsIn(world)[1]).toMatchObject({ leaves: "emptied", accepted: { by: "maya", reason: "known" } });
  },
);

story("there is nothing to accept in a state that is as recorded", { files }, async (world) => {
  await deploy(world);
  expect((await dispatch(world, "maya", "accept app --reason why")).summary).toContain("None of those stacks");
});

story("an apply that drops what is gone from the cloud has not emptied its state", { files }, async (world) => {
  await deploy(world);
  world.cloud.objects.clear();
  await landed(world, { "app/server.tf": null, "app/output.tf": 'output "shared" {\n  value = "x"\n}\n' }, "apply");
  await world.checkDrift();
  expect([world.cloud.state("app").resources, world.issues]).toEqual([{}, []]);
});

story("a write just before the engine starts is not taken for the apply's own", { files }, async (world) => {
  await deploy(world);
  const pull = await approved(world, extra("app"));
  pull.say("mira", "planlock apply");
  await holdBefore(world, "blob/upload");
  writeState(world, ({ "terraform_data.server": server }) => ({
    "terraform_data.server": { ...server, input: "theirs" },
  }));
  await world.settle();
  expect(alarmsIn(world)).toMatchObject([{ body: expect.stringContaining("- changed `terraform_data.server`") }]);
});

story("after a kill, a resource that the plan lacked is still a write from outside", { files }, async (world) => {
  await deploy(world);
  const pull = await approved(world, extra("app"));
  pull.say("mira", "planlock apply");
  await settleWith(world, "dies in an apply");
  addRogue(world);
  await world.command(pull, "mira", "plan");
  expect(alarmsIn(world)).toMatchObject([{ body: expect.stringContaining("- added `terraform_data.rogue`") }]);
});

story(
  "a plan that has read the state before a colleague's apply raises no alarm",
  { files: filesWith({ locks: { take: "on-apply" } }) },
  async (world) => {
    await deploy(world);
    const colleague = await approved(world, extra("app"));
    world.openPull({ "app/notes.tf": "# touched\n" }, "ines");
    await holdBefore(world, "blob/upload");
    colleague.say("mira", "planlock apply");
    await world.finish(world.start(world.pending.at(-1)));
    await world.settle();
    expect([Object.keys(world.cloud.live("app")).length, world.issues]).toEqual([2, []]);
  },
);

const HOOK = { type: "webhook", url_env: "HOOK_URL", secret_env: "HOOK_SECRET", events: ["outside-write", "override"] };

story(
  "a receiver hears of the write, and of its acceptance",
  { files: filesWith({ notifications: [HOOK] }) },
  async (world) => {
    await deploy(world);
    addRogue(world);
    await world.checkDrift();
    await dispatch(world, "maya", "accept app --reason known");
    await world.sweep();
    expect(
      world.receivers
        .at("HOOK_URL")
        .map(({ type, data }) => `${type} ${data.stacks}`)
        .sort(),
    ).toEqual(["outside-write app", "override app"]);
  },
);

story("an issue follows its states until the last is dealt with", { files }, async (world) => {
  await landed(world, { ...serverStack("app"), ...serverStack("net") }, "apply");
  const copy = world.cloud.state("app");
  empty(world);
  addRogue(world, "net");
  await world.checkDrift();
  const [issue] = alarmsIn(world);
  world.cloud.states.set("app", copy);
  await world.checkDrift();
  expect([issue.title, issue.body]).toEqual([
    "The state of net was written outside planlock",
    expect.not.stringContaining("No apply runs"),
  ]);
  await world.command(issue, "maya", "accept net --reason known");
  expect(issue.state).toBe("closed");
});

const TWINS = ["dev", "prod"].map((name) => ({
  name,
  inputs: { "working-directory": "app", "backend-config": `prefix=${name}` },
}));

story(
  "on its issue, a name that two workflows have means that issue's state",
  { files: { "app/backend.tf": backend() }, workflows: TWINS },
  async (world) => {
    await landed(world, server("app", "small"), "apply");
    await landed(world, server("app", "large"), "apply");
    for (const name of ["dev", "prod"]) writeState(world, () => ({}), name);
    await world.checkDrift();
    const [one, other] = alarmsIn(world);
    await world.command(one, "mira", "restore app");
    expect(one.replies).toHaveLength(1);
    await world.command(one, "maya", "accept app --reason known");
    expect([one.state, other.state]).toEqual(["closed", "open"]);
  },
);

story("the row of an apply whose state was not read back says so", { files }, async (world) => {
  await deploy(world);
  (await approved(world, extra("app"))).say("mira", "planlock apply");
  await settleWith(world, "is cancelled in an apply");
  expect(rowsIn(world).map(({ doubt }) => doubt)).toEqual([undefined, "unread"]);
});

story(
  "a state that is deleted after a killed apply is blocked, whatever that was to destroy",
  { files },
  async (world) => {
    await deploy(world);
    const pull = await approved(world, { "app/server.tf": null, ...extra("app") });
    pull.say("mira", "planlock apply");
    await settleWith(world, "dies in an apply");
    world.cloud.locks.clear();
    world.cloud.states.delete("app");
    await world.command(pull, "mira", "plan");
    expect(pull.gate.description).toContain("was emptied outside planlock");
  },
);
