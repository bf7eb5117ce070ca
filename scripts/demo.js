// `npm run demo [-- NAME]`: plays a story from stories/ with the built actions, a real engine and a fake GitHub.
import { fileURLToPath } from "node:url";
import { loadStory, storyNames } from "./demo/catalog.js";
import { runOnLoopback } from "./tools/loopback.js";
import { setUp } from "./tools/set-up.js";

const [name = "main"] = process.argv.slice(2);
if (!storyNames().includes(name)) fail(`There is no story "${name}". The stories are: ${storyNames().join(", ")}.`);

const { missing } = await setUp((await loadStory(name)).needs).catch((error) => fail(error.message));
if (missing.length > 0) fail(`This story needs ${missing.join(", ")}. Put that on PATH, or micromamba to install it.`);

process.exitCode = await runOnLoopback([fileURLToPath(new URL("demo/play.js", import.meta.url)), name]);

function fail(message) {
  console.error(message);
  process.exit(1);
}
