import type { Git } from "./git.js";

/** The files whose attributes name a filter other than Git LFS, such as git-crypt, each with that filter. */
export async function filteredFiles(git: Git, paths: string[]): Promise<Map<string, string>> {
  const input = paths.map((path) => `${path}\0`).join("");
  const answers = await git.bytes(["check-attr", "-z", "--stdin", "filter"], { input });
  const rows = [...answers.toString().matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g)];
  return new Map(
    rows.flatMap(([, path = "", filter = ""]) =>
      /^(lfs|unspecified|unset|set|)$/.test(filter) ? [] : [[path, filter]],
    ),
  );
}

/** The names of the filters for which git's configuration names a program. */
export async function filtersSetUp(git: Git): Promise<Set<string>> {
  const keys = await git.fields(["config", "-z", "--list", "--name-only"]);
  return new Set(keys.flatMap((key) => /^filter\.(.+)\.(smudge|clean|process)$/.exec(key)?.[1] ?? []));
}
