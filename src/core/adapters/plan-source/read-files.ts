import { readdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { digestOf, sha256 } from "../../domain/digest.js";
import { ANY, mayReadFiles } from "../../domain/plan/closure/read-paths.js";
import { ifAbsent } from "../absent.js";

/** Files that differ between runners, and configuration files, which are compared elsewhere without their comments. */
const NEVER_MATCHED = /^\.|^node_modules$|^gha-creds-.*\.json$|\.tfstate(\.backup)?$|\.(tf|tofu)(\.json)?$/;

/** Gives a digest of a file's content, or undefined if there is no such file. It is called for directories too. */
export type DigestFile = (path: string) => Promise<string | undefined>;

export const digestContent: DigestFile = (path) => readFile(path).then(sha256, ifAbsent(undefined));

export async function digestMatches(workDir: string, pattern: string, digestFile: DigestFile): Promise<string> {
  const paths = await matches(workDir, pattern);
  // A template can read further files.
  const text = pattern.includes(ANY) ? "" : await readFile(resolve(workDir, pattern), "utf8").catch(ifAbsent(""));
  const templateCode = text.match(/[$%]\{.*/g)?.join("\n") ?? "";
  if (mayReadFiles(templateCode)) paths.push(...(await matches(workDir, ANY)));

  const digests: [string, string | undefined][] = [];
  for (const path of paths.sort()) digests.push([path, await digestFile(resolve(workDir, path))]);
  return digestOf(digests.filter(([, digest]) => digest !== undefined));
}

async function matches(workDir: string, pattern: string): Promise<string[]> {
  const [head = "", tail] = pattern.split(ANY);
  if (tail === undefined) return [pattern];
  const found = await filesBelow(workDir, head.slice(0, head.lastIndexOf("/") + 1));
  return found.filter((path) => path.endsWith("/") || (path.startsWith(head) && path.endsWith(tail)));
}

/** Every file and directory below `dir`. A directory's path ends in a slash. */
async function filesBelow(workDir: string, dir: string): Promise<string[]> {
  const entries = await readdir(resolve(workDir, dir), { withFileTypes: true }).catch(ifAbsent([]));
  const files = [join(dir, "./")];
  for (const entry of entries.filter(({ name }) => !NEVER_MATCHED.test(name))) {
    const path = join(dir, entry.name);
    files.push(...(entry.isDirectory() ? await filesBelow(workDir, path) : [path]));
  }
  return files;
}
