import { test } from "@jest/globals";
import { locateTools } from "../../scripts/tools/locate.js";
import { startWorld } from "./index.js";

function transcript(world) {
  const runs = world.runs.map(
    ({ event, code, log }) => `--- ${event.name} ${event.payload.action ?? ""}: exit ${code}\n${log}`,
  );
  return [...world.violations, ...runs.slice(-3).map((text) => text.slice(-4000))].join("\n");
}

async function play(options, tell) {
  const world = await startWorld(options);
  try {
    await tell(world);
  } catch (error) {
    // A failed expectation rarely says why the run went as it did; the last logs do.
    process.stderr.write(`${transcript(world)}\n`);
    await world.close().catch(() => {});
    throw error;
  }
  await world.close();
}

/** A jest test with a world of its own. `needs` defaults to the world's engine; pass `[]` if no engine runs. */
export function story(name, { needs, timeout, ...options }, tell) {
  const tools = locateTools();
  const missing = (needs ?? [options.engine ?? "tofu"]).filter((tool) => !tools[tool]).join(", ");
  if (!missing) return test(name, () => play(options, tell), timeout);
  if (!process.env.CI) return test.skip(`${name} (needs ${missing})`, () => {});
  return test(name, () => Promise.reject(new Error(`CI must have ${missing}.`)));
}

export function onBothEngines(name, options, tell) {
  for (const engine of ["tofu", "terraform"]) {
    story(`${name} (${engine})`, { ...options, engine, needs: [engine, ...(options.needs ?? [])] }, tell);
  }
}
