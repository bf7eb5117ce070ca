import { playStories, QUICK_STORIES } from "../world/play-stories.js";

await playStories(QUICK_STORIES);
