import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { CarriedFile } from "./bundle.js";

type Place = CarriedFile["from"];

/** Paths that are not regular files, or no longer there, are left out. */
export async function readCarried(from: Place, folder: string, paths: string[]): Promise<CarriedFile[]> {
  const files: CarriedFile[] = [];
  for (const path of paths) {
    const stats = await stat(join(folder, path)).catch(() => undefined);
    if (!stats?.isFile()) continue;
    files.push({ from, path, executable: (stats.mode & 0o100) !== 0, data: await readFile(join(folder, path)) });
  }
  return files;
}

export async function restoreCarried(from: Place, folder: string, files: CarriedFile[]): Promise<void> {
  for (const { path, data, executable } of files.filter((file) => file.from === from)) {
    const target = join(folder, path);
    await mkdir(dirname(target), { recursive: true });
    // Writing over it would follow a link, and keep the old mode.
    await rm(target, { force: true });
    await writeFile(target, data, { mode: executable ? 0o755 : 0o644 });
  }
}

/** When each file below `folder/within` last changed, by its path from `folder`. */
export async function changeTimes(folder: string, within: string): Promise<Map<string, number>> {
  const times = new Map<string, number>();
  const entries = await readdir(join(folder, within), { withFileTypes: true }).catch(() => []);
  for (const entry of entries) {
    const path = join(within, entry.name);
    if (entry.isFile()) times.set(path, (await stat(join(folder, path))).ctimeMs);
    if (!entry.isDirectory() || entry.name === ".git" || path === join(".terraform", "providers")) continue;
    for (const [below, time] of await changeTimes(folder, path)) times.set(below, time);
  }
  return times;
}
