import { startWorld } from "../../test/world/index.js";

/** Runs `work` in a new world, whose actions run as they would on a runner. */
export async function inWorld(files, work) {
  const world = await startWorld({ plainNode: true, files });
  try {
    return await work(world);
  } finally {
    await world.close();
  }
}

/** Times the action's step for the newest event. The checkout is another step. */
export async function timeStep(world, options) {
  let start;
  const run = await world.last({ ...options, beforeStep: () => (start = performance.now()) });
  return { ...run, seconds: (performance.now() - start) / 1000 };
}
