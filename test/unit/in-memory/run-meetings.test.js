// Where runs meet freezes, mistyped addresses and their issues.
import { expect } from "@jest/globals";
import * as people from "../../simulator/team/people.js";
import { approved, dispatch, extra, HOUR, landed } from "./steps.js";
import { story, planIdOn } from "./story.js";
import { files, filesWith, settings, both, deploy, approve, open, start, status } from "./day-two.js";

story("a run whose issue is closed does not go on at an unfreeze", { files }, async (world) => {
  await deploy(world);
  await dispatch(world, "maya", "freeze prod --reason audit");
  const issue = await start(world, "run prod --destroy");
  await approve(world, issue);
  expect(issue.body).toContain("To cancel the run, close this issue");
  issue.close("mira");
  await dispatch(world, "maya", "unfreeze");
  expect(world.serverIn("prod")).toBe("small");
});

story("a run that is approved during a freeze says that it goes on by itself", { files }, async (world) => {
  await deploy(world);
  await dispatch(world, "maya", "freeze prod --reason audit");
  const issue = await start(world, "run prod --destroy");
  expect(await world.command(issue, "mira", `apply ${planIdOn(issue)}`)).toContain("`mira` is behind this run");
  expect(await approve(world, issue)).toMatch(/^Approved, and not yet applied.*no further command/m);
  world.clock.advance(2 * 86_400_000);
  await world.sweep();
  expect(issue.body).toContain("It is approved.");
  expect(issue.body).not.toContain("`planlock plan`");
  expect((await dispatch(world, "maya", "unfreeze")).summary).toContain("The approved run to park `prod` goes on now");
  expect(world.serverIn("prod")).toBeUndefined();
});

for (const option of ["--replace", "--target"])
  story(`a run fails if its ${option} names no object`, { files }, async (world) => {
    await deploy(world);
    const issue = await start(world, `run prod ${option} terraform_data.sever`);
    expect(issue.body).toMatch(/No object has the address `terraform_data.sever`/);
    expect(issue.body).toContain("start another run");
  });

story("an address need only be in one of a run's stacks", { files }, async (world) => {
  await deploy(world, extra("dev"));
  const issue = await start(world, "run dev prod --replace terraform_data.a");
  await approve(world, issue);
  expect(issue.body).toContain("Applied: `dev`");
});

story("a pull request's plan warns of an address that names no object", { files }, async (world) => {
  const pull = await approved(world, both("small"), "plan prod --replace terraform_data.sever");
  expect(pull.comment).toContain("No object has the address `terraform_data.sever`");
});

story("planning one stack again does not pass a mistyped address by", { files }, async (world) => {
  await deploy(world);
  const issue = await start(world, "run dev prod --replace terraform_data.sever");
  for (const stack of ["dev", "prod"]) await world.command(issue, "mira", `plan ${stack}`);
  expect(issue.state).toBe("open");
  expect(issue.body).toMatch(/No object has the address `terraform_data.sever`/);
});

story("planning one stack again keeps an address that another of the run's stacks has", { files }, async (world) => {
  await deploy(world, extra("dev"));
  const issue = await start(world, "run dev prod --replace terraform_data.a");
  await world.command(issue, "mira", "plan prod");
  expect(issue.body).not.toContain("No object has the address");
});

const MONDAYS = { windows: [{ tag_query: "dir:prod", allow: "0 9 * * 1", duration: "2h" }] };

story("an approved run stops waiting for a window that is removed", { files: filesWith(MONDAYS) }, async (world) => {
  await deploy(world);
  world.clock.advance(5 * HOUR);
  await approve(world, await start(world, "run prod --destroy"));
  await world.sweep();
  expect(world.serverIn("prod")).toBe("small");
  await landed(world, settings());
  await world.sweep();
  expect(world.serverIn("prod")).toBeUndefined();
});

story("a run is named by its issue wherever it is in the way", { files }, async (world) => {
  await deploy(world);
  const issue = await start(world, "run prod --replace terraform_data.server");
  const name = `the run in #${issue.number}`;
  const pull = await open(world, extra("prod"));
  expect(pull.comment).toContain(`${name} holds \`prod\``);
  expect(await status(world)).toContain(`${name} holds \`prod\``);
  expect((await dispatch(world, "mira", "run prod --destroy")).summary).toContain(`${name} has its lock`);
});

story(
  "breaking glass on a run's issue is told to name the plan, and to break glass again",
  { files },
  async (world) => {
    await deploy(world);
    const issue = await start(world, "run prod --destroy");
    const reply = await world.command(issue, "maya", "apply --break-glass --reason outage");
    expect(reply).toContain("`planlock apply PLAN_ID --break-glass --reason WHY`");
  },
);

story("a mistyped stack is singled out, as a refusal", { files }, async (world) => {
  const pull = await approved(world, both("small"));
  expect(await world.command(pull, "mira", "plan dev prdo")).toMatch(/Refused[^]*No stack here matches `prdo`\./);
  expect(await world.command(pull, "mira", "plan dev,prod")).toContain("separated by spaces");
});

story("rolling back an apply to a parked stack says that it stays up", { files }, async (world) => {
  await deploy(world);
  await approve(world, await start(world, "run prod --destroy"));
  const pull = await approved(world, extra("prod"));
  await world.command(pull, "mira", "apply");
  expect(await world.command(pull, "mira", "rollback")).toContain(
    "a rollback parks nothing: `planlock run prod --destroy`",
  );
  expect(world.cloud.live("prod")).toEqual({ "terraform_data.server": "small" });
});

story("a run's sign-off names the run by its issue", { files }, async (world) => {
  await deploy(world);
  const issue = await start(world, "run prod --replace terraform_data.server");
  await world.command(issue, "maya", `apply ${planIdOn(issue)} --break-glass --reason outage`);
  expect(world.issues[0].body).toContain(`#${issue.number}`);
});

story("a cancelled run warns of nothing", { files }, async (world) => {
  await deploy(world);
  const issue = await start(world, "run prod --destroy");
  expect(issue.body).toContain("[!CAUTION]");
  await world.command(issue, "mira", "unlock");
  expect(issue.body).not.toContain("[!CAUTION]");
});

story(
  "a run that waits for its window ends with its branch",
  { files: filesWith({ ...MONDAYS, destination_branches: [{ branch: "release" }] }) },
  async (world) => {
    people.push(world, "release", [world.tip], { ...world.objects.filesOf(world.tip), ...extra("prod") }, "ines");
    await world.settle();
    world.clock.advance(5 * HOUR);
    const issue = await start(world, "run prod");
    expect(await approve(world, issue)).toContain("Approved, and not yet applied");
    world.hub.repository.setRef("refs/heads/release", undefined);
    expect((await dispatch(world, "mira", "sweep")).result).toBe("done");
    expect(issue.state).toBe("closed");
  },
);
