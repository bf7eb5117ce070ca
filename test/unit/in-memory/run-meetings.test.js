// Where runs meet freezes, mistyped addresses and their issues.
import { expect } from "@jest/globals";
import { approved, dispatch, extra } from "./steps.js";
import { story, planIdOn } from "./story.js";
import { files, both, deploy, approve, start } from "./day-two.js";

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
