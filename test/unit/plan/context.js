import { posix } from "node:path";
import { sourceOf } from "../../../src/core/adapters/plan-source/read-plan-source.js";

export const ENVELOPE = { stack: "app", workspace: "default", backend: "local", engine: "tofu 1.11.5", flags: [] };

/** `files` maps a path to its text. Each directory is a module, called by its name from the directory above. */
export async function contextOf(files, { workDir = "/nowhere", lockFile = "", state, ...rest } = {}) {
  const modules = [...new Set([".", ...Object.keys(files).map(posix.dirname)])].map((dir) => {
    const own = Object.entries(files).filter(([path]) => posix.dirname(path) === dir);
    const key = dir === "." ? "" : dir.replaceAll("/", ".");
    return { key, dir, files: new Map(own.map(([path, text]) => [posix.basename(path), text])) };
  });
  const source = await sourceOf({ modules, lockFile, state: state && Buffer.from(state) }, workDir);
  return { source, envelope: ENVELOPE, volatileVariables: [], ...rest };
}

/** For plans whose source does not matter. */
export const NO_SOURCE = await contextOf({});
