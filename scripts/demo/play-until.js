import { loadStory } from "./catalog.js";
import { Stage } from "./stage.js";

const FOUND = Symbol("found");

/** Plays a story in silence until `look(world)`, which is asked before each of its claims, gives something. */
export async function playUntil(name, look) {
  const { play, files, options } = await loadStory(name);
  // The world imports packages, which a fresh clone has only after its set-up.
  const { startWorld } = await import("../../test/world/index.js");
  const world = await startWorld({ ...options, files });
  let found;

  class Watching extends Stage {
    expect(...claim) {
      if ((found = look(world))) throw FOUND;
      super.expect(...claim);
    }
  }

  try {
    await play(world, new Watching(world));
    throw new Error(`The story "${name}" ended without showing what was looked for.`);
  } catch (error) {
    if (error !== FOUND) throw error;
    return found;
  } finally {
    await world.close();
  }
}
