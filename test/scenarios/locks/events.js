// Runs only the events that a scenario is about. The others are dropped, as GitHub may drop them.
import { expect } from "@jest/globals";

/** For steps that need no plan: these actions start no engine. */
export const LOCK_ONLY = { action: "lock-acquire" };

/** Starts the newest event, or the newest named `on`. Afterwards the queue holds only what that run causes. */
export function startNewest(world, { on, ...options } = {}) {
  const event = world.events.splice(0).findLast(({ name }) => name === (on ?? name));
  return world.start(event, options);
}

export const runNewest = (world, options) => startNewest(world, options).finished;

export async function open(world, details, options) {
  const pull = world.openPull(details);
  await runNewest(world, options);
  return pull;
}

export function command(world, thread, by, text, options) {
  thread.say(by, text);
  return runNewest(world, options);
}

export function approveAndApply(world, pull, options) {
  pull.approve("maya");
  return command(world, pull, pull.author, "planlock apply", options);
}

/** An open pull request that has applied its change, so that its stacks are dirty. */
export async function openAndApply(world, details) {
  const pull = await open(world, details);
  expect((await approveAndApply(world, pull)).result).toBe("applied");
  return pull;
}

export function merge(world, pull) {
  pull.merge();
  return runNewest(world, { on: "pull_request" });
}

export function sweep(world) {
  world.schedule();
  return runNewest(world);
}

/** The pull requests that the last run asked GitHub to plan. */
export const woken = (world) =>
  world.events
    .filter(({ name, payload }) => name === "workflow_dispatch" && payload.inputs.command === "plan")
    .map(({ payload }) => Number(payload.inputs["pull-request"]));
