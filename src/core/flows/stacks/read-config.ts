import type { Git } from "../../adapters/git/git.js";
import { readFirstAt } from "../../adapters/git/trees.js";
import { CONFIG_PATHS, DEFAULT_CONFIG, parseConfig } from "../../domain/config/parse.js";
import type { Config } from "../../domain/config/schema.js";

/** The configuration as a commit has it, whatever is in the working tree. */
export async function readConfig(git: Git, commit: string): Promise<Config> {
  const file = await readFirstAt(git, commit, CONFIG_PATHS);
  return file ? parseConfig(file.path, file.bytes) : DEFAULT_CONFIG;
}
