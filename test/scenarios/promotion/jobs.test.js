import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { open, sweep } from "../locks/events.js";
import { marker } from "../monorepo/marker.js";
import { running, trunk } from "./trunk.js";

const JOBS = { early: "env:dev or env:stage", prod: "env:prod" };

story("prod's own job takes only code that the jobs before it have applied", { files: trunk }, async (world) => {
  const job = (push, name, options) =>
    world.run(push, { action: "apply-saved-plan", job: name, inputs: { stacks: JOBS[name] }, ...options });
  const land = async (name) => {
    const pull = await open(world, { files: { [`app/${name}.tf`]: marker(name) } });
    pull.approve("tomas");
    pull.merge();
    return world.events.splice(0).find(({ name }) => name === "push");
  };

  const firstPush = await land("cache");
  const first = await job(firstPush, "early");
  expect(first.result).toBe("applied");
  expect(running(world)).toEqual(["cache", "cache", ""]);

  // While prod's job waits for its reviewers, another change is merged, and takes the first one along.
  const push = await land("queue");
  expect((await job(firstPush, "prod", { sameRunAs: first })).code).toBe(0);
  expect(running(world)).toEqual(["cache", "cache", ""]);
  expect(world.issues).toEqual([]);

  const second = await job(push, "early");
  expect((await job(push, "prod", { sameRunAs: second, env: { UNHEALTHY: "1" } })).result).toBe("apply-failed");
  expect(running(world)).toEqual(["cache,queue", "cache,queue", "cache,queue"]);
  expect(world.issues).toMatchObject([{ state: "open" }]);

  // A re-run of all jobs has to get as far as prod's.
  const again = await second.rerun();
  expect(again).toMatchObject({ code: 0, result: "no-changes" });
  expect((await job(push, "prod", { sameRunAs: again })).result).toBe("applied");
  for (const pull of world.pulls) expect(pull.comment).toContain("Merged, and applied");
  expect(world.issues).toMatchObject([{ state: "closed" }]);
  expect(world.ledger().locks).toEqual({});
});

story("the sweep tells of a stack that is in no job's stacks", { files: trunk }, async (world) => {
  const job = (event, name) => world.run(event, { action: "apply-saved-plan", inputs: { stacks: JOBS[name] } });
  const pull = await open(world, { files: { "app/cache.tf": marker("cache") } });
  pull.approve("tomas");
  pull.merge();
  await job(
    world.events.splice(0).find(({ name }) => name === "push"),
    "early",
  );
  await sweep(world);
  const [issue] = world.issues;
  expect(issue.body).toMatch(/No job of the workflow applies `app@prod`.*`stacks` input/s);

  world.events.splice(0);
  world.push("main", { "README.md": "The workflow now has a job for prod.\n" });
  expect((await job(world.events.pop(), "prod")).result).toBe("applied");
  expect([running(world), issue.state]).toEqual([["cache", "cache", "cache"], "closed"]);
});
