import { loadStory, storyNames } from "../../scripts/demo/catalog.js";
import { Stage } from "../../scripts/demo/stage.js";
import { story } from "./story.js";

const LONG = ["gitflow", "queue-issues", "split", "train"];

/** Declares a test for each of the demo's long stories, or for each of the others. */
export async function playStories({ long }) {
  for (const name of storyNames().filter((name) => LONG.includes(name) === long)) {
    const { play, needs, files, options } = await loadStory(name);
    story(`the story "${name}" ends as it should`, { ...options, needs, files }, (world) =>
      play(world, new Stage(world)),
    );
  }
}
