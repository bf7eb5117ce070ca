import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { isLfsPointer, LFS_POINTER_START } from "../../domain/stacks/checkout.js";
import type { Git, Setting } from "./git.js";
import { gitFor, type Source } from "./remote.js";

const LONGEST_POINTER = 1024;

/** Makes git check LFS files out as pointers, whatever the checkout step set up, and see a pulled file as unedited. */
export const lfsFilter = (installed: boolean): Setting[] => [
  ["filter.lfs.process", installed ? "git-lfs filter-process --skip" : ""],
  ["filter.lfs.clean", installed ? "git-lfs clean -- %f" : ""],
  ["filter.lfs.smudge", installed ? "git-lfs smudge --skip -- %f" : ""],
  ["filter.lfs.required", String(installed)],
];

/** Finds LFS pointers by their content, since a file can be a pointer without having the `filter=lfs` attribute. */
export async function lfsPointers(git: Git): Promise<string[]> {
  const search = ["grep", "--cached", "--no-recurse-submodules", "--no-color", "-lzE", "--text", LFS_POINTER_START];
  const { code, stdout, stderr } = await git.attempt(search);
  if (code !== 0 && code !== 1) throw new Error(`git grep failed: ${stderr.trim()}`);
  const pointers = [];
  for (const path of stdout.toString().split("\0").slice(0, -1))
    if (await isPointer(join(git.cwd, path))) pointers.push(path);
  return pointers;
}

export const isPointer = async (file: string): Promise<boolean> =>
  (await stat(file)).size < LONGEST_POINTER && isLfsPointer(await readFile(file, "utf8"));

/**
 * Replaces LFS pointers with their files, trying each source in turn.
 * Returns the first error if all fail, or else "".
 */
export async function pullLfs(git: Git, sources: Source[]): Promise<string> {
  const failures = [];
  for (const source of sources) {
    // The token goes only to this repository's LFS API:
    // `.lfsconfig` may name another, and downloads have their own credentials.
    const api = `${source.url.replace(/\.git$/, "")}.git/info/lfs`;
    const signedIn = gitFor(git, source, api).with([["remote.origin.url", source.url]]);
    const { code, stderr } = await signedIn.attempt(["lfs", "pull", "origin"]);
    if (code === 0) return "";
    failures.push(stderr.trim());
  }
  return failures[0] ?? "";
}
