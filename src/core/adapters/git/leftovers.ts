// The untracked files that appear while a tree is checked out, such as what its steps generate. They belong to that
// tree: in another tree's plan, a generated `.tf` file would count as that tree's code.
import { lstat, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import * as z from "zod";
import { documentIn } from "../../domain/json-document.js";
import { ERRORED_STATE } from "../../domain/plan/generated.js";
import { ifAbsent } from "../absent.js";
import type { Repository } from "./checkout.js";

/** The list is kept on disk, since one job may plan in one step and apply or roll back in another. */
const LIST = ".git/planlock-leftovers.json";
const List = z.object({ commit: z.string(), paths: z.array(z.string()) });

/** Removes what another commit left in the workspace. Returns what `commit` itself left, which stays. */
export async function clearLeftovers(root: string, commit: string): Promise<string[]> {
  const list = List.safeParse(documentIn(await readFile(join(root, LIST), "utf8").catch(ifAbsent("")))).data;
  if (!list) return [];
  const changedAt = async (path: string) =>
    (await lstat(join(root, path)).catch(ifAbsent(undefined)))?.ctimeMs ?? Infinity;
  const [listedAt, times] = await Promise.all([changedAt(LIST), Promise.all(list.paths.map(changedAt))]);
  // A file that has changed since the list was written is the workflow's: one of its steps has written it anew.
  const left = list.paths.filter((_, index) => (times[index] ?? Infinity) <= listedAt);
  if (list.commit === commit) return left;

  for (const path of left) await rm(join(root, path), { recursive: true, force: true });
  return [];
}

/** Runs `work`, and lists the untracked files that appear meanwhile, beside those that `commit` left `earlier`. */
export async function listingLeftovers<T>(
  { root, commit, repositories }: { root: string; commit: string; repositories: Repository[] },
  earlier: string[],
  work: () => Promise<T>,
): Promise<T> {
  const before = new Set(await untrackedIn(repositories));
  try {
    return await work();
  } finally {
    const appeared = (await untrackedIn(repositories)).filter((path) => !before.has(path));
    const all = [...new Set([...earlier, ...appeared])];
    // A state that the backend refused may have no other copy, so it stays, and so does its folder.
    const states = all.filter((path) => basename(path) === ERRORED_STATE);
    const paths = all.filter((path) => !states.some((state) => state.startsWith(path)));
    await writeFile(join(root, LIST), JSON.stringify({ commit, paths }));
  }
}

/** Every untracked file, ignored or not, and each topmost untracked folder. */
async function untrackedIn(repositories: Repository[]): Promise<string[]> {
  const listings = repositories.flatMap(({ git, folder }) =>
    [[], ["--directory"]].map(async (flags) =>
      (await git.fields(["ls-files", "-z", "--others", ...flags])).map((path) => join(folder, path)),
    ),
  );
  return (await Promise.all(listings)).flat();
}
