// Plays the story that its argument names, aloud. `../demo.js` has installed what the story needs.
import { startWorld } from "../../test/world/index.js";
import { loadStory } from "./catalog.js";
import { Stage } from "./stage.js";

const { play, files, options } = await loadStory(process.argv[2]);
const world = await startWorld({ ...options, files });
const stage = new Stage(world, console.log);
try {
  await play(world, stage)
    .then(() => stage.showFinalState())
    .finally(() => world.close());
  console.log("\nThe story ended as it should.");
} catch (error) {
  console.error(`\nThe last run's log:\n${world.runs.at(-1)?.log ?? "(no run finished)"}`);
  console.error(`\nThe story did not end as it should.\n${error.stack}`);
  process.exit(1);
}
