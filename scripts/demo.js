// `npm run demo [-- NAME]`: plays a story from stories/ with the built actions, a real engine and a fake GitHub.
import { loadStory, storyNames } from "./demo/catalog.js";
import { Stage } from "./demo/stage.js";
import { setUp } from "./tools/set-up.js";

const [name = "main"] = process.argv.slice(2);
if (!storyNames().includes(name)) fail(`There is no story "${name}". The stories are: ${storyNames().join(", ")}.`);

const { play, needs, files, options } = await loadStory(name);
const { missing } = await setUp(needs).catch((error) => fail(error.message));
if (missing.length > 0) fail(`This story needs ${missing.join(", ")}. Put that on PATH, or micromamba to install it.`);

// The world imports packages, which a fresh clone has only now.
const { startWorld } = await import("../test/world/index.js");
const world = await startWorld({ ...options, files });
const stage = new Stage(world, console.log);
try {
  await play(world, stage)
    .then(() => stage.showFinalState())
    .finally(() => world.close());
  console.log("\nThe story ended as it should.");
} catch (error) {
  console.error(`\nThe last run's log:\n${world.runs.at(-1)?.log ?? "(no run finished)"}`);
  fail(`\nThe story did not end as it should.\n${error.stack}`);
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
