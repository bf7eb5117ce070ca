import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CONFIG_PATHS, DEFAULT_CONFIG, parseConfig } from "../core/domain/config/parse.js";
import type { Config } from "../core/domain/config/schema.js";
import type { FileBytes } from "../core/domain/setup/proposal.js";
import { UserError } from "../core/domain/user-error.js";

const hasCode = (error: unknown, code: string) => (error as NodeJS.ErrnoException).code === code;

const cannot = (verb: string, path: string, cause: unknown) =>
  new UserError(`Cannot ${verb} ${path}: ${(cause as Error).message}.`, "Check that path and its permissions.", {
    cause,
  });

/** The first of these files that is on disk, committed or not. */
export async function readFirst(root: string, paths: readonly string[]): Promise<FileBytes | undefined> {
  for (const path of paths) {
    try {
      return { path, bytes: await readFile(join(root, path)) };
    } catch (error) {
      if (!hasCode(error, "ENOENT")) throw cannot("read", path, error);
    }
  }
  return undefined;
}

/** Creates a file, and fails if it already exists. */
export async function createFile(root: string, path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text, { flag: "wx" });
  } catch (error) {
    throw cannot("write", path, error);
  }
}

/** The configuration as it is on disk, committed or not. */
export async function configOnDisk(root: string): Promise<Config> {
  const file = await readFirst(root, CONFIG_PATHS);
  return file ? parseConfig(file.path, file.bytes) : DEFAULT_CONFIG;
}
