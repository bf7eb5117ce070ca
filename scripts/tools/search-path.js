import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** Every executable of that name on PATH, in order: an old one may hide one that is new enough. */
export function searchPath(program, env) {
  const directories = (env.PATH ?? "").split(delimiter).filter(Boolean);
  return directories.map((directory) => resolve(directory, program)).filter(isExecutable);
}

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
