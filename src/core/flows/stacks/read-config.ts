import type { Git } from "../../adapters/git/git.js";
import { firstParentOf, readFirstAt } from "../../adapters/git/trees.js";
import { CONFIG_PATHS, DEFAULT_CONFIG, parseConfig } from "../../domain/config/parse.js";
import type { Config } from "../../domain/config/schema.js";
import { UserError } from "../../domain/user-error.js";

/** The configuration as a commit has it, whatever is in the working tree. */
export async function readConfig(git: Git, commit: string): Promise<Config> {
  const file = await readFirstAt(git, commit, CONFIG_PATHS);
  return file ? parseConfig(file.path, file.bytes) : DEFAULT_CONFIG;
}

/** The commit's configuration or, marked as `unreadable`, the last one before it that can be read. */
export async function lastReadableConfig(git: Git, commit: string): Promise<Config> {
  const { found = DEFAULT_CONFIG, problem } = await nearestReadable(git, commit, (each) => readConfig(git, each));
  return problem ? { ...found, unreadable: problem } : found;
}

/**
 * Reads a commit, or else the nearest one before it in which `read` finds no mistake of a user's. `problem` is the
 * mistake in the commit itself. Without this, one mistake on a branch would block the change that corrects it.
 */
export async function nearestReadable<T>(
  git: Git,
  commit: string,
  read: (commit: string) => Promise<T>,
): Promise<{ found?: T; problem?: UserError["problem"] }> {
  let problem: UserError["problem"] | undefined;
  for (let at: string | undefined = commit; at !== undefined; at = await firstParentOf(git, at)) {
    try {
      return { found: await read(at), problem };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problem ??= error.problem;
    }
  }
  return { problem };
}
