import { loadStory, storyNames } from "../../scripts/demo/catalog.js";
import { Stage } from "../../scripts/demo/stage.js";
import { story } from "../world/story.js";

for (const name of storyNames()) {
  const { play, needs, files, options } = await loadStory(name);
  story(`the story "${name}" ends as it should`, { ...options, needs, files }, (world) =>
    play(world, new Stage(world)),
  );
}
