import picomatch from "picomatch";
import type { Config, Dir } from "../config/schema.js";
import { atOrBelow, type Matcher } from "./exclusions.js";
import type { Tree } from "./files/tree.js";

export interface Listed {
  by: "name" | "glob";
  key: string;
  entry: Dir;
}

/** Applies a configuration's `dirs` and `ignore` to the directories of a tree. */
export class Listing {
  private readonly globs: (Listed & { matches: (file: string) => boolean })[];
  readonly ignores: Matcher;

  constructor(
    private readonly tree: Tree,
    private readonly config: Config,
  ) {
    this.globs = Object.entries(config.dirs)
      .filter(([key]) => key.includes("*"))
      .sort(([a], [b]) => b.length - a.length)
      .map(([key, entry]) => ({ by: "glob", key, entry, matches: picomatch(key, { dot: true }) }));
    this.ignores = atOrBelow(config.ignore);
  }

  /** The exact entry, else the longest glob that matches a file in the directory. */
  find(dir: string): Listed | undefined {
    const files = this.tree.filesIn(dir);
    const entry = Object.hasOwn(this.config.dirs, dir) ? this.config.dirs[dir] : undefined;
    if (entry && files.length > 0) return { by: "name", key: dir, entry };
    return this.globs.find(({ matches }) => files.some((file) => matches(file)));
  }
}
