import type { Step } from "../../domain/rules/arrivals.js";
import type { Entry } from "../../domain/stacks/files/tree.js";
import type { Git } from "./git.js";
import { remember } from "./remember.js";

export const SUBMODULE = "160000";

/** Every file, symbolic link and submodule of a commit, by its path from the repository root. */
export async function listTree(git: Git, commit: string): Promise<Map<string, Entry>> {
  const rows = await git.fields(["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit]);
  return new Map(rows.map(parseRow));
}

/** Without the last option, `ignore = all` in `.gitmodules` would hide that a submodule has moved. */
export const DIFF_TREE = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none"];

/** The contents of many blobs, from one process. */
export async function readBlobs(git: Git, ids: readonly string[]): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;
  await git.provide(ids);
  const output = await git.bytes(["cat-file", "--batch", "--buffer"], { input: `${ids.join("\n")}\n` });
  let offset = 0;
  for (const id of ids) {
    const start = output.indexOf("\n", offset) + 1;
    const [, type, size] = output.toString("utf8", offset, start - 1).split(" ");
    if (type !== "blob") throw new Error(`git has no blob ${id}.`);
    const end = start + Number(size);
    blobs.set(id, output.subarray(start, end));
    offset = end + 1;
  }
  return blobs;
}

/**
 * The first of these files that a commit has. It follows symbolic links that stay inside the repository.
 * A missing commit is an error, never a missing file.
 */
export async function readFirstAt(
  git: Git,
  commit: string,
  paths: readonly string[],
): Promise<{ path: string; bytes: Buffer } | undefined> {
  const input = [`${commit}^{tree}`, ...paths.map((path) => `${commit}:${path}`), ""].join("\n");
  const reply = await git.text(["cat-file", "--batch-check=%(objecttype) %(objectname)", "--follow-symlinks"], {
    input,
  });
  // For a link that it cannot follow, git prints two lines. They are folded into one.
  const [root, ...found] = reply.replace(/^(symlink|dangling|loop|notdir) \d+\n.*/gm, "$1").split("\n");
  if (!root?.startsWith("tree ")) throw new Error(`git has no commit ${commit}.`);
  const index = found.findIndex((line) => line.startsWith("blob "));
  const [path, blob] = [paths[index], found[index]];
  return path && blob ? { path, bytes: await git.bytes(["cat-file", ...blob.split(" ")]) } : undefined;
}

const diffs = remember<string[]>();

/** Both paths of a rename are listed: the stack that a file left has changed too. */
export async function changedPaths(git: Git, from: string, to: string): Promise<string[]> {
  const list = () => git.fields([...DIFF_TREE, "--name-only", "--end-of-options", from, to]);
  return [...(await diffs(git, [from, to], "", list))];
}

/** The commits that a branch went through after `from`, or ever, oldest first, with the paths that each changed. */
export async function historyOf(git: Git, from: string | undefined, to: string): Promise<Step[]> {
  const lines = await git.text(["rev-list", "--first-parent", "--reverse", "--parents", from ? `${from}..${to}` : to]);
  const steps = new Map<string, Step>();
  for (const [commit, parent] of lines.split("\n").map((line) => line.split(" ")))
    if (commit) steps.set(commit, { commit, parent, paths: [] });
  if (steps.size === 0) return [];

  const input = [...steps.values()]
    .map(({ commit, parent }) => (parent ? `${commit} ${parent}\n` : `${commit}\n`))
    .join("");
  const args = [...DIFF_TREE, "--stdin", "--root", "--name-only"];
  // Each commit's id is followed by its paths.
  let step: Step | undefined;
  for (const field of (await git.text(args, { input })).split("\0")) {
    if (steps.has(field)) step = steps.get(field);
    else if (field) step?.paths.push(field);
  }
  return [...steps.values()];
}

/** Undefined for a commit that has no parent. */
export async function firstParentOf(git: Git, commit: string): Promise<string | undefined> {
  return (await git.text(["rev-list", "--first-parent", "-2", commit])).split("\n")[1];
}

/** A row is `mode type id`, a tab, then the path. */
function parseRow(row: string): [string, Entry] {
  const tab = row.indexOf("\t");
  return [row.slice(tab + 1), { mode: row.slice(0, 6), id: row.slice(row.lastIndexOf(" ", tab) + 1, tab) }];
}
