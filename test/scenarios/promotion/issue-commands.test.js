import { expect } from "@jest/globals";
import { story } from "../../world/story.js";
import { open } from "../locks/events.js";
import { marker } from "../monorepo/marker.js";
import { running, trunk } from "./trunk.js";

const JOBS = { early: "env:dev or env:stage", prod: "env:prod" };

story("a chain of jobs carries out what the issue of a failed merge advises", { files: trunk }, async (world) => {
  /** Runs the jobs of examples/trunk.yml on the newest event. Each needs the one before. */
  const chain = async (name, inProd) => {
    const event = world.events.splice(0).findLast((each) => each.name === name);
    const job = (job, options) =>
      world.run(event, { action: "apply-saved-plan", job, inputs: { stacks: JOBS[job] }, ...options });
    const early = await job("early");
    expect(early.code).toBe(0);
    return job("prod", { sameRunAs: early, ...inProd });
  };
  const pull = await open(world, { files: { "app/cache.tf": marker("cache") } });
  pull.approve("tomas");
  pull.merge();
  expect((await chain("push", { env: { UNHEALTHY: "1" } })).result).toBe("apply-failed");

  const [issue] = world.issues;
  expect(issue.body).toContain("Open a pull request with a fix, comment `planlock plan` to see what is left");
  expect([issue.body, ...issue.replies].join()).not.toMatch(/\bpush\b|this pull request/i);

  issue.say("mira", "planlock plan");
  expect((await chain("issue_comment")).code).toBe(0);
  expect(running(world)).toEqual(["cache", "cache", "cache"]);
  expect([issue.state, world.ledger().locks]).toEqual(["closed", {}]);
});
