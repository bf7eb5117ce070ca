import { UserError } from "../../domain/user-error.js";
import type { Git } from "./git.js";

/** The remotes from which a partial clone fetches its missing objects. A full clone has none. */
export async function promisorsOf(git: Git): Promise<string[]> {
  const { stdout } = await git.attempt(["config", "--type=bool", "--get-regexp", "^remote\\..*\\.promisor$"]);
  return [...stdout.toString().matchAll(/^remote\.(.+)\.promisor true$/gm)].map(([, name = ""]) => name);
}

/** Gets all of a commit's blobs at once, as git itself would, so that writing its files needs no token. */
export async function fetchBlobs(git: Git, promisors: string[], commit: string): Promise<void> {
  for (const remote of promisors) {
    // The clone may lack trees too. `ls-tree` fetches them, which `rev-list --missing` would not do.
    await git.text(["ls-tree", "-r", "-d", commit]);
    const listed = await git.text(["rev-list", "--objects", "--missing=print", `${commit}^{tree}`]);
    const input = [...listed.matchAll(/^\?(\w+)$/gm)].map(([, id = ""]) => `${id}\n`).join("");
    if (!input) return;
    const args = [
      "fetch",
      "-q",
      "--no-tags",
      "--no-recurse-submodules",
      "--no-auto-gc",
      "--no-filter",
      "--stdin",
      remote,
    ];
    const { code, stderr } = await git.with([["fetch.negotiationAlgorithm", "noop"]]).attempt(args, { input });
    if (code !== 0) {
      throw new UserError(
        `git could not fetch the files that this partial clone lacks: ${stderr.trim()}`,
        "Run this again, or remove `filter` from the checkout step.",
      );
    }
  }
}
