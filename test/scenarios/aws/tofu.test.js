import { playStories } from "../../world/play-stories.js";

await playStories(["aws"], "tofu");
