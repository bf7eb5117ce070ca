import { loadStory } from "../../scripts/demo/catalog.js";
import { Stage } from "../../scripts/demo/stage.js";
import { story } from "./story.js";

/** The stories that `npm test` plays. */
export const QUICK_STORIES = ["main", "after-merge", "drift", "monorepo", "promote", "queue", "rollback", "sandbox"];

/** Declares a test for each of those stories of the demo, which plays them on OpenTofu. */
export async function playStories(names, engine = "tofu") {
  for (const name of names) {
    const { play, needs, files, options } = await loadStory(name);
    const tools = needs.map((tool) => (tool === "tofu" ? engine : tool));
    story(`the story "${name}" ends as it should (${engine})`, { ...options, engine, needs: tools, files }, (world) =>
      play(world, new Stage(world)),
    );
  }
}
