import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { UserError } from "../../domain/user-error.js";
import type { Git } from "./git.js";
import { fetchFrom, gitFor, type Source } from "./remote.js";

export interface Declared {
  name: string;
  url: string;
}

/** The entries of `.gitmodules`, by path. */
export async function declaredSubmodules(git: Git): Promise<Map<string, Declared>> {
  const { stdout } = await git.attempt(["config", "-z", "--blob=HEAD:.gitmodules", "--list"]);
  const rows = stdout.toString().matchAll(/(?<=^|\0)submodule\.([^\0\n]+)\.(path|url)\n([^\0]+)/g);
  const entries = new Map<string, Record<string, string>>();
  for (const [, name = "", key = "", value = ""] of rows) entries.set(name, { ...entries.get(name), [key]: value });
  return new Map(
    [...entries].flatMap(([name, { path, url }]) =>
      // The name becomes a folder in `.git`, and git itself ignores one that would lead out of it.
      path && url && !name.split("/").includes("..") ? [[path.replace(/\/$/, ""), { name, url }]] : [],
    ),
  );
}

export const isInitialised = ({ cwd }: Git): boolean => existsSync(join(cwd, ".git"));

/** Fetches the commit into the submodule's repository, which is created if needed. Returns git's error on failure. */
export async function fetchSubmodule(
  parent: Git,
  git: Git,
  { name, url }: Declared,
  commit: string,
  sources: Source[],
): Promise<string | undefined> {
  if (isInitialised(git)) return fetchCommit(git, commit, sources);

  // `git submodule` keeps the repository here too, where it survives the checkout of a commit without this submodule.
  const gitDir = join(await parent.text(["rev-parse", "--absolute-git-dir"]), "modules", name);
  const isNew = !existsSync(gitDir);
  const configure = (...setting: string[]) => parent.text(["config", `--file=${gitDir}/config`, "--", ...setting]);
  if (isNew) {
    await parent.text(["init", "-q", "--bare", "--template=", gitDir]);
    await configure("core.bare", "false");
    await configure("remote.origin.url", url);
  }
  await mkdir(git.cwd, { recursive: true });
  await configure("core.worktree", relative(gitDir, git.cwd));
  await writeFile(join(git.cwd, ".git"), `gitdir: ${relative(git.cwd, gitDir)}\n`);

  const failure = await fetchCommit(git, commit, sources);
  if (failure === undefined) await git.text(["checkout", "-qf", "--detach", "--no-recurse-submodules", commit]);
  else if (isNew) await rm(gitDir, { recursive: true });
  return failure;
}

async function fetchCommit(git: Git, commit: string, sources: Source[]): Promise<string | undefined> {
  if ((await git.attempt(["cat-file", "-e", `${commit}^{commit}`])).code === 0) return undefined;
  const failures = [];
  for (const source of sources) {
    const { url } = source;
    const signedIn = gitFor(git, source, url);
    try {
      if (await fetchFrom(signedIn, { url, env: {}, ifDenied: "" }, ["--depth=1"], [commit], 2)) return undefined;
      return `${url} has no commit ${commit}`;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      failures.push(error.message);
    }
  }
  return failures[0];
}
