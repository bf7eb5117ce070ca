// A flow is cut by killing its runner at an outside write. CUTS=all tries every write; the default is a sample.
import { expect, test } from "@jest/globals";
import { startWorld } from "../../world/index.js";
import { lacksTools, story } from "../../world/story.js";

const HOUR = 3_600_000;

const files = (world) => ({
  ".github/planlock.yml": "apply:\n  lock_timeout: 1s\n",
  "app/backend.tf": world.backend("app"),
});

export const adding = (name) => ({ [`app/${name}.tf`]: `resource "terraform_data" "${name}" {}\n` });

export const holders = (world) =>
  world.deployments.filter(({ state }) => state !== "inactive").map(({ description }) => description.split(" ")[0]);

const REPAIRS = {
  sweep(world) {
    world.advance(HOUR);
    world.schedule();
  },
  "re-run": (_, run) => run.rerun(),
};

/** Returns false if the run ended before it came to the cut. */
async function tryCut(world, { prepare, afterCut, afterRepair }, { repair, ...killAt }) {
  const prepared = await prepare(world);
  const run = await world.last({ killAt });
  if (!run.killed) return false;
  afterCut?.(world, prepared);
  await REPAIRS[repair](world, run);
  await world.settle();
  await afterRepair(world, prepared);
  return true;
}

/** Returns whether the cut was reached, and what went wrong after it. */
async function inNewWorld(flow, cut) {
  const world = await startWorld({ files });
  try {
    return { reached: await tryCut(world, flow, cut) };
  } catch (error) {
    const killed = world.runs.find((run) => run.killed);
    if (!killed) throw error;
    const runs = world.runs.map(
      ({ event, result = "killed", summary = "" }) => `  ${event.name}: ${result} ${summary}`,
    );
    const where = `${JSON.stringify(cut)} at ${killed.writes.at(-1).operation}`;
    return { reached: true, failure: [where, ...runs, error.message].join("\n") };
  } finally {
    await world.close();
  }
}

/**
 * A cut before one write is also a cut after the write before it. The repairs take turns, beginning with a re-run,
 * since a run that wrote nothing leaves the sweep nothing to find.
 */
async function cutEverywhere(flow) {
  const failures = [];
  let write = 1;
  for (; ; write++) {
    const { reached, failure } = await inNewWorld(flow, {
      write,
      when: "before",
      repair: write % 2 ? "re-run" : "sweep",
    });
    if (!reached) break;
    if (failure) failures.push(failure);
  }
  console.info(`The ${flow.name} flow was cut at each of its ${write - 1} writes.`);
  expect(write).toBeGreaterThan(1);
  if (failures.length > 0) throw new Error(failures.join("\n\n"));
}

/** `prepare` leaves the event to cut last in the queue. `sample` gives cuts by title: `killAt` options and a `repair`. */
export function cuts(flow) {
  for (const [title, cut] of Object.entries(flow.sample)) {
    story(`a ${cut.repair} repairs the ${flow.name} flow, cut ${title}`, { files }, async (world) => {
      expect(await tryCut(world, flow, cut)).toBe(true);
    });
  }
  const title = `the ${flow.name} flow converges after a cut at each write`;
  if (process.env.CUTS === "all" && !lacksTools(title, ["tofu"])) test(title, () => cutEverywhere(flow));
}
