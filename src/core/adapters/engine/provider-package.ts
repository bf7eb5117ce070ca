import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { copyFile, link, mkdir, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import * as z from "zod";
import { evaluate, scopeOf } from "../../domain/stacks/hcl/evaluate.js";
import { blocksOf } from "../../domain/stacks/hcl/syntax.js";
import { loadHclParser } from "../hcl/parser.js";

/** The address and the version are checked because they become a path. Only an `h1:` hash can verify unpacked files. */
const Locked = z.object({
  address: z.string().regex(/^\w[\w.:-]*(\/\w[\w-]*){2}$/),
  version: z.string().regex(/^\d[\w.+-]*$/),
  hashes: z.array(z.string()).transform((hashes) => hashes.filter((hash) => hash.startsWith("h1:")).sort()),
});
export type Locked = z.infer<typeof Locked>;

/** The path of each of a provider's files, by its name. */
export type Package = Map<string, string>;

/** The providers for which a directory's lock file has an `h1:` hash. */
export async function lockedIn(dir: string): Promise<Locked[]> {
  const text = await readFile(join(dir, ".terraform.lock.hcl"), "utf8").catch(() => "");
  if (!text) return [];
  const hcl = (await loadHclParser())(text, "native");
  return blocksOf(hcl, "provider").flatMap(({ labels: [address], attributes }) => {
    const [version, hashes] = ["version", "hashes"].map((name) => evaluate(attributes.get(name), scopeOf([], {})));
    const { data } = Locked.safeParse({ address, version, hashes });
    return data?.hashes.length ? data : [];
  });
}

/** The regular files directly in a folder, without the `prefix` of their names. */
export async function packageIn(folder: string, prefix = ""): Promise<Package> {
  const files = (await readdir(folder, { withFileTypes: true })).filter((entry) => entry.isFile());
  return new Map(files.map(({ name }) => [name.slice(prefix.length), join(folder, name)]));
}

/** Go's directory hash, which is what `h1:` stands for. */
export async function hashOf(files: Package): Promise<string> {
  const listing = createHash("sha256");
  for (const [name, path] of [...files].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const content = createHash("sha256");
    await pipeline(createReadStream(path), content);
    listing.update(`${content.digest("hex")}  ${name}\n`);
  }
  return `h1:${listing.digest("base64")}`;
}

/**
 * Hard-links the files into `folder`, or else copies them:
 * a provider can be most of a gigabyte, in hundreds of stacks.
 */
export async function place(files: Package, folder: string): Promise<Package> {
  await mkdir(folder, { recursive: true });
  for (const [name, path] of files)
    await link(path, join(folder, name)).catch(() => copyFile(path, join(folder, name)));
  return packageIn(folder);
}
