// What people do in many stories.
import { expect } from "@jest/globals";
import { Fault } from "../../simulator/runner/fault.js";
import * as code from "../../simulator/team/code.js";
import * as people from "../../simulator/team/people.js";
import { server, stack, story } from "./story.js";

export const serverStack = (dir, size = "small", state = dir) => ({ ...stack(dir, state), ...server(dir, size) });
export const without = (files) => Object.fromEntries(Object.keys(files).map((path) => [path, null]));
export const failing = (dir) => ({ [`${dir}/fails.tf`]: code.failingResource("fails", "plain") });
export const extra = (dir, value = '"1"') => ({ [`${dir}/a.tf`]: code.resource("a", value) });

export const pushTo = (world, pull, edits, by = "mira") =>
  people.push(world, pull.branch, [pull.head], { ...world.objects.filesOf(pull.head), ...edits }, by);

/** Runs jobs until the fault has struck one, and then sweeps. */
export async function settleWith(world, kind, isDue = () => true) {
  const fault = new Fault(kind, { below: () => 0 });
  while (!fault.struck) await world.finish(world.start(world.pending[0], isDue() ? { fault } : {}));
  await world.sweep();
}

/** Opens a pull request, whose author gives the commands before it is approved. */
export async function approved(world, edits, ...commands) {
  const pull = world.openPull(edits);
  await world.settle();
  for (const command of commands) await world.command(pull, "mira", command);
  pull.approve("tomas");
  await world.settle();
  return pull;
}

export async function landed(world, edits, command) {
  const pull = await approved(world, edits);
  if (command) await world.command(pull, "mira", command);
  if (command !== "queue") pull.merge("mira");
  await world.settle();
  return pull;
}

/** Starts a branch at the default branch's tip, and opens a pull request into it. */
export function openInto(world, base, edits) {
  const { repository } = world.hub;
  if (!repository.resolve(`refs/heads/${base}`)) repository.setRef(`refs/heads/${base}`, world.tip);
  const from = repository.resolve(`refs/heads/${base}`);
  const files = { ...world.objects.filesOf(from), ...edits };
  return people.propose(world, `change-${world.hub.pulls.length}`, files, "mira", { from, base });
}

export const loseLedger = ({ hub }) => hub.repository.setRef("refs/planlock/ledger", undefined);

export async function rebuild(world, thread) {
  loseLedger(world);
  expect(await world.command(thread, "maya", "rebuild --reason lost")).toContain("is rebuilt");
}

/** Runs the next event, and the fault strikes at once. */
export const runWith = (world, kind) =>
  world.finish(world.start(world.pending[0], { fault: new Fault(kind, { below: () => 0 }) }));

/** Replaces the default branch's last commit by a force push, after which GitHub no longer has it. */
export function amendTip(world, edits) {
  const { parents } = world.objects.commits.get(world.tip);
  people.push(world, "main", parents, { ...world.objects.filesOf(world.tip), ...edits }, "mira");
  world.hub.repository.collectGarbage();
}

export const HOUR = 3_600_000;

/** Moves the clock, which starts on Monday 2027-01-04 at 09:00 UTC, and runs the sweep then. */
export async function sweepAt(world, time) {
  // A sweep begins a quarter of an hour later.
  world.clock.ms = Date.parse(time) - HOUR / 4;
  await world.sweep();
}

/** Runs the workflow by hand, without a pull request. Returns the outputs of its last step that did anything. */
export async function dispatch(world, by, text) {
  people.dispatch(world, undefined, by, text);
  const run = world.start(world.pending.at(-1));
  await world.finish(run);
  await world.settle();
  return run.jobs.flatMap(({ steps }) => steps).findLast(({ outputs }) => outputs.result !== "ignored")?.outputs;
}

/** Tells one story twice: with one job, and with split jobs. */
export function inBothLayouts(name, options, play) {
  story(name, options, play);
  story(`${name}, with split jobs`, { ...options, example: "split-jobs.yml" }, play);
}

/** Starts the next run, and holds its job just before a request of this kind. */
export async function holdBefore(world, operation) {
  const [job] = world.start(world.pending[0]).running;
  while (job.state === "running" && job.next?.operation !== operation) await world.advance(job, 1);
  expect(job.state).toBe("running");
  return job;
}
