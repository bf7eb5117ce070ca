import type { Git } from "../adapters/git/git.js";
import { readFileAt } from "../adapters/git/trees.js";
import { CONFIG_PATHS, DEFAULT_CONFIG, parseConfig } from "../domain/config/parse.js";
import type { Config } from "../domain/config/schema.js";

/** The configuration as a commit has it, whatever is in the working tree. */
export async function readConfig(git: Git, commit: string): Promise<Config> {
  for (const path of CONFIG_PATHS) {
    const bytes = await readFileAt(git, commit, path);
    if (bytes) return parseConfig(path, bytes);
  }
  return DEFAULT_CONFIG;
}
