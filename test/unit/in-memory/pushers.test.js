// GitHub's list of pushes lags behind the pushes themselves.
import { expect } from "@jest/globals";
import { Fault } from "../../simulator/runner/fault.js";
import { resource } from "../../simulator/team/code.js";
import { push } from "../../simulator/team/people.js";
import { approved, pushTo, rebuild } from "./steps.js";
import { config, planIdOn, server, stack, story } from "./story.js";

const files = { ...stack("app"), ...config({ mode: "after-merge" }) };

/** Takes the last push off GitHub's list, and returns a function that lists it again. */
function unlistLastPush({ hub }) {
  const [at, entry] = [hub.activity.length - 1, hub.activity.pop()];
  return () => hub.activity.splice(at, 0, entry);
}

story("a run knows who made its own push, after another that is listed", { files }, async (world) => {
  world.push(server("app", "small"), "mira");
  await world.settle();
  world.push(server("app", "medium"), "mira");
  world.drop(world.pending[0]);
  world.push(server("app", "large"), "ines");
  unlistLastPush(world);
  await world.settle();

  const [issue] = world.issues;
  expect(await world.command(issue, "ines", `apply ${planIdOn(issue)}`)).toContain("`ines` wrote the change");
  await world.command(issue, "tomas", `apply ${planIdOn(issue)}`);
  expect(world.serverIn("app")).toBe("large");
});

story("no approval counts on a branch until every pusher is known", { files }, async (world) => {
  world.push(server("app", "small"), "mira");
  await world.settle();
  world.push(server("app", "large"), "ines");
  const list = unlistLastPush(world);
  world.drop(world.pending[0]);
  world.push({ "README.md": "Hello" }, "mira");
  await world.settle();

  const [issue] = world.issues;
  const apply = `apply ${planIdOn(issue)}`;
  expect(await world.command(issue, "ines", apply)).toContain("GitHub does not list who pushed");
  list();
  expect(await world.command(issue, "ines", apply)).toContain("`ines` wrote the change");
  expect(world.serverIn("app")).toBeUndefined();
  await world.command(issue, "tomas", apply);
  expect(world.serverIn("app")).toBe("large");
});

story("a maintainer gets past a push that GitHub never lists", { files }, async (world) => {
  world.push(server("app", "small"));
  await world.settle();
  world.push(server("app", "large"), "ines");
  unlistLastPush(world);
  world.drop(world.pending[0]);
  await world.sweep();

  const [issue] = world.issues;
  expect(await world.command(issue, "tomas", `apply ${planIdOn(issue)}`)).toContain("--break-glass");
  await world.command(issue, "maya", `apply ${planIdOn(issue)} --break-glass --reason unlisted`);
  expect(world.serverIn("app")).toBe("large");
});

story("no review counts on a pull request until its last pusher is known", { files: stack("app") }, async (world) => {
  const pull = world.openPull(server("app", "small"));
  await world.settle();
  push(world, pull.branch, [pull.head], { ...stack("app"), ...server("app", "large") }, "ines");
  const list = unlistLastPush(world);
  world.drop(world.pending[0]);
  await world.command(pull, "mira", "plan");

  pull.approve("ines");
  expect(await world.command(pull, "mira", "apply")).toContain("GitHub does not list who pushed");
  list();
  expect(await world.command(pull, "mira", "apply")).toContain("`ines` last changed the diff");
  pull.approve("tomas");
  await world.command(pull, "mira", "apply");
  expect(world.serverIn("app")).toBe("large");
});

story("whoever pushed a head that was merged unseen cannot approve it", { files }, async (world) => {
  const pull = world.openPull(server("app", "small"));
  await world.settle();
  push(world, pull.branch, [pull.head], { ...files, ...server("app", "large") }, "ines");
  const list = unlistLastPush(world);
  world.drop(world.pending[0]);
  pull.merge("maya", "merge", { bypass: true });
  await world.settle();

  const [issue] = world.issues;
  const apply = `apply ${planIdOn(issue)}`;
  expect(await world.command(issue, "ines", apply)).toContain("GitHub does not list who pushed");
  list();
  expect(await world.command(issue, "ines", apply)).toContain("`ines` wrote the change");
  await world.command(issue, "tomas", apply);
  expect(world.serverIn("app")).toBe("large");
});

const rollingBack = { ...stack("app"), ...config({ mode: "after-merge", rollback: { auto: true } }) };

story("a pusher who is listed late cannot approve an automatic rollback", { files: rollingBack }, async (world) => {
  world.push(server("app", "small"));
  await world.settle();
  await world.command(world.issues[0], "tomas", `apply ${planIdOn(world.issues[0])}`);
  world.push({ "app/server.tf": null, "app/web.tf": resource("web", '"new"') }, "ines");
  const list = unlistLastPush(world);
  world.drop(world.pending[0]);
  await world.sweep();
  const [issue] = world.issues;
  issue.say("maya", `planlock apply ${planIdOn(issue)} --break-glass --reason unlisted`);
  const fault = new Fault("is refused by the cloud", { below: (count) => count - 1 });
  await world.finish(world.start(world.pending[0], { fault }));

  const apply = `apply ${planIdOn({ body: issue.replies.find((reply) => reply.includes("## Rollback")) })}`;
  expect(await world.command(issue, "ines", apply)).toContain("GitHub does not list who pushed");
  list();
  expect(await world.command(issue, "ines", apply)).toContain("`ines` is behind this rollback");
  await world.command(issue, "tomas", apply);
  expect(world.serverIn("app")).toBe("small");
});

story("a close and a reopen do not hide the pusher", { files: stack("app") }, async (world) => {
  const pull = await approved(world, server("app", "small"));
  await world.command(pull, "mira", "apply");
  pushTo(world, pull, server("app", "huge"), "tomas");
  pull.close("mira");
  await world.settle();
  pull.reopen("mira");
  await world.settle();
  pull.approve("tomas");
  await world.command(pull, "mira", "apply");
  expect(world.serverIn("app")).toBe("small");
});

story("a rebuild does not hide the pusher", { files: stack("app") }, async (world) => {
  const pull = world.openPull(server("app", "small"));
  await world.settle();
  pushTo(world, pull, server("app", "huge"), "tomas");
  await world.settle();
  pull.approve("tomas");
  expect(await world.command(pull, "mira", "apply")).toContain("`tomas` last changed the diff");
  await rebuild(world, pull);
  pull.approve("tomas");
  await world.command(pull, "mira", "apply");
  expect(world.serverIn("app")).toBeUndefined();
});

story("after a rebuild, a review of another diff does not count", { files: stack("app") }, async (world) => {
  const pull = world.openPull(server("app", "small"));
  await world.settle();
  const read = pull.head;
  pushTo(world, pull, server("app", "huge"));
  await world.settle();
  await rebuild(world, pull);
  pull.approve("tomas", read);
  await world.command(pull, "mira", "apply");
  expect(world.serverIn("app")).toBeUndefined();
});
