import { afterAll, beforeAll, describe, test } from "@jest/globals";
import { locateTools } from "../../scripts/tools/locate.js";
import { startWorld } from "./index.js";
import { unlessStalled } from "./stall.js";

function transcript(world) {
  const runs = world.runs.map(
    ({ event, code, log }) => `--- ${event.name} ${event.payload.action ?? ""}: exit ${code}\n${log}`,
  );
  return [...world.violations, ...runs.slice(-3).map((text) => text.slice(-4000))].join("\n");
}

async function explained(world, tell) {
  try {
    return await unlessStalled(() => world.progress, tell(world));
  } catch (error) {
    // A failed expectation rarely says why the run went as it did; the last logs do.
    process.stderr.write(`${transcript(world)}\n`);
    throw error;
  }
}

async function play(options, tell) {
  const world = await startWorld(options);
  try {
    await explained(world, tell);
  } catch (error) {
    await world.close().catch(() => {});
    throw error;
  }
  await world.close();
}

/** Where a tool is missing, declares a test that says so in the place of `name`. */
export function lacksTools(name, needs) {
  const tools = locateTools();
  const missing = needs.filter((tool) => !tools[tool]).join(", ");
  if (!missing) return false;
  if (process.env.CI) test(name, () => Promise.reject(new Error(`CI must have ${missing}.`)));
  else test.skip(`${name} (needs ${missing})`, () => {});
  return true;
}

/** A jest test with a world of its own. `needs` defaults to the world's engine; pass `[]` if no engine runs. */
export function story(name, { needs, ...options }, tell) {
  if (!lacksTools(name, needs ?? [options.engine ?? "tofu"])) test(name, () => play(options, tell));
}

/** Tests that share a world, to spare the runs that `prepare` it. Each gets the world and what `prepare` returned. */
export function scene(name, { needs, ...options }, prepare, tests) {
  if (lacksTools(name, needs ?? [options.engine ?? "tofu"])) return;
  describe(name, () => {
    let world, prepared;
    beforeAll(async () => {
      world = await startWorld(options);
      prepared = await explained(world, prepare);
    });
    afterAll(() => world?.close());
    for (const [title, tell] of Object.entries(tests)) test(title, () => explained(world, () => tell(world, prepared)));
  });
}

export function onBothEngines(name, options, tell) {
  for (const engine of ["tofu", "terraform"]) {
    story(`${name} (${engine})`, { ...options, engine, needs: [engine, ...(options.needs ?? [])] }, tell);
  }
}
