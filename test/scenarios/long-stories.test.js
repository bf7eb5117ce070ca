import { storyNames } from "../../scripts/demo/catalog.js";
import { playStories, QUICK_STORIES } from "../world/play-stories.js";

// The story "aws" has a file for each engine, so that two workers can share it.
await playStories(storyNames().filter((name) => !QUICK_STORIES.includes(name) && name !== "aws"));
