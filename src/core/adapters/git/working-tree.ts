// The files of one repository: the job's own, or a submodule.
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Entry } from "../../domain/stacks/files/tree.js";
import { quote } from "../../domain/text/quoting.js";
import { UserError } from "../../domain/user-error.js";
import type { Git } from "./git.js";
import { listTree, SUBMODULE } from "./trees.js";

/** Brings the tracked files to a commit, and returns its entries. Untracked files stay. */
export async function moveTo(git: Git, commit: string, folder: string): Promise<Map<string, Entry>> {
  if ((await git.text(["config", "--type=bool", "--default=false", "core.sparseCheckout"])) === "true")
    throw new UserError("The checkout is sparse.", "Remove `sparse-checkout` from the checkout step.");
  const [before, after] = await Promise.all([readIndex(git), listTree(git, commit)]);
  const seemEdited = await assertUnedited(git, folder);

  // Git leaves a submodule's folder behind when a commit drops it.
  const dropped = [...before].filter(([path, { mode }]) => mode === SUBMODULE && after.get(path)?.mode !== SUBMODULE);
  await remove(git, [...seemEdited, ...dropped.map(([path]) => path)]);
  await write(git, ["checkout", "-q", "--detach", "--no-overwrite-ignore", "--no-recurse-submodules", commit]);

  // Git writes only files whose blob has changed, although new attributes may change any file's bytes.
  const attributesChanged = [...before.keys(), ...after.keys()].some(
    (path) => basename(path) === ".gitattributes" && before.get(path)?.id !== after.get(path)?.id,
  );
  if (attributesChanged && before.size > 0)
    await rewrite(
      git,
      [...after].flatMap(([path, { mode }]) => (mode === SUBMODULE ? [] : path)),
    );
  else if (seemEdited.length > 0) await undoEdits(git);
  return after;
}

export const undoEdits = (git: Git): Promise<void> => write(git, ["reset", "-q", "--hard", "--no-recurse-submodules"]);

/** Writes these files anew, with the attributes and filters that hold now. */
export async function rewrite(git: Git, paths: string[]): Promise<void> {
  await remove(git, paths);
  await undoEdits(git);
}

export async function remove(git: Git, paths: string[]): Promise<void> {
  for (const path of paths) await rm(join(git.cwd, path), { recursive: true, force: true });
}

async function write(git: Git, args: string[]): Promise<void> {
  const { code, stderr } = await git.attempt(args);
  // Unless a filter is `required`, git only reports its failure, and writes the file unfiltered.
  if (/external filter|smudge filter/.test(stderr))
    throw new UserError(`A git filter failed: ${stderr.trim()}`, "Mend the job step that sets this filter up.");
  if (code !== 0) throw meddled(`The workspace could not be brought to the pull request's tree: ${stderr.trim()}`);
}

/** Lists the index, and clears `skip-worktree` and `assume-unchanged`, which hide a file's edits from git. */
async function readIndex(git: Git): Promise<Map<string, Entry>> {
  const rows = (await git.fields(["ls-files", "-z", "-v", "--stage"])).map((row) => {
    const [, tag, mode = "", id = "", path = ""] = /^(.) (\d+) (\w+) \d\t(.*)$/s.exec(row) ?? [];
    return { tag, mode, id, path };
  });
  const input = rows.flatMap(({ tag, path }) => (tag === "H" ? [] : `${path}\0`)).join("");
  for (const flag of input ? ["--no-skip-worktree", "--no-assume-unchanged"] : [])
    await git.text(["update-index", flag, "-z", "--stdin"], { input });
  return new Map(rows.map(({ path, mode, id }) => [path, { mode, id }]));
}

/**
 * Throws if a tracked file is edited or missing, which a digest of blob ids would not show. Returns the files that
 * only seem edited: those committed against their attributes, such as CRLF under `text`, or whole under `filter=lfs`.
 */
async function assertUnedited(git: Git, folder: string): Promise<string[]> {
  const rows = await git.fields(["status", "--porcelain=v2", "-z", "-uno", "--no-renames", "--ignore-submodules=all"]);
  const paths = [];
  for (const row of rows) {
    const [, change, , , indexMode, mode, , id, ...words] = row.split(" ");
    const path = words.join(" ");
    const isAsCommitted =
      change === ".M" && mode === indexMode && (await git.text(["hash-object", "--no-filters", "--", path])) === id;
    if (!isAsCommitted)
      throw meddled(`${quote(join(folder, path))} in the workspace is not as the pull request has it.`);
    paths.push(path);
  }
  return paths;
}

const meddled = (problem: string) =>
  new UserError(problem, "Move the job step that writes this file into a `run` step of the configuration's workflow.");
