import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { runShort } from "../process.js";
import { packageIn, place, type Package } from "./provider-package.js";

/**
 * A cache entry is found only by the path that it was saved from.
 * This path is the same on every runner, and in no commit.
 */
const STAGE = ".git/planlock-provider";

/**
 * The library unpacks with `tar -P`, by which an entry could write any file, a lock file too. This makes GNU tar put
 * every member directly in `STAGE`, under a name that cannot be `..`.
 */
const CONFINED = `--transform=s,.*/,,;s,^,${STAGE}/_,`;

/** Saves and restores providers in GitHub's cache, one at a time, since all use `STAGE` and `TAR_OPTIONS`. */
export class ProviderEntries {
  private queue: Promise<unknown> = Promise.resolve();
  private library: ReturnType<typeof load> | undefined;

  constructor(private readonly root: string) {}

  /** `take` gets the entry's files. They are not verified yet, and are deleted when `take` returns. */
  restore<T>(key: string, take: (files: Package) => Promise<T>): Promise<T | undefined> {
    return this.staged(async ({ restoreCache }, stage) => {
      const before = process.env.TAR_OPTIONS ?? "";
      process.env.TAR_OPTIONS = CONFINED;
      const found = await restoreCache([STAGE], key).finally(() => (process.env.TAR_OPTIONS = before));
      return found ? take(await packageIn(stage, "_")) : undefined;
    });
  }

  async save(key: string, files: Package): Promise<void> {
    await this.staged(async ({ saveCache }, stage) => {
      await place(files, stage);
      await saveCache([STAGE], key);
    });
  }

  private staged<T>(work: (library: Library, stage: string) => Promise<T>): Promise<T | undefined> {
    const stage = join(this.root, STAGE);
    const clear = () => rm(stage, { recursive: true, force: true });
    const done = this.queue.then(async () => {
      const library = await (this.library ??= load(this.root));
      if (!library) return undefined;
      await clear();
      await mkdir(stage);
      return work(library, stage).finally(clear);
    });
    this.queue = done.catch(() => undefined);
    return done;
  }
}

type Library = NonNullable<Awaited<ReturnType<typeof load>>>;

async function load(cwd: string) {
  const { isFeatureAvailable, restoreCache, saveCache } = await import("@actions/cache");
  if (!isFeatureAvailable()) return undefined;
  // The tar program that `@actions/cache` will run.
  const tar = process.platform === "darwin" ? "gtar" : "tar";
  const said = await runShort(tar, ["--version"], { cwd, env: { PATH: process.env.PATH } }).catch(() => undefined);
  return said?.stdout.includes("GNU tar") ? { restoreCache, saveCache } : undefined;
}
