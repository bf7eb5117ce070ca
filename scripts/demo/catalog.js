import { readdirSync } from "node:fs";
import { basename } from "node:path";

const FOLDER = new URL("../stories/", import.meta.url);

export const storyNames = () =>
  readdirSync(FOLDER)
    .filter((file) => file.endsWith(".js"))
    .map((file) => basename(file, ".js"));

/**
 * A story exports `needs` (tool names), `files` (the default branch), `play(world, stage)` and, if it wants, more
 * `options` for its world. It is loaded before the packages are installed, so it can import none.
 */
export const loadStory = (name) => import(new URL(`${name}.js`, FOLDER).href);
