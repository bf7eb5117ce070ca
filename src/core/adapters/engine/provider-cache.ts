import { existsSync } from "node:fs";
import { chmod, lstat, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { digestOf } from "../../domain/digest.js";
import type { Log } from "../log.js";
import { PLATFORM } from "./platform.js";
import { ProviderEntries } from "./provider-entries.js";
import { hashOf, lockedIn, packageIn, place, type Locked, type Package } from "./provider-package.js";

const keyOf = ({ address, version, hashes }: Locked) =>
  `planlock-provider-${address}-${version}-${PLATFORM}-${digestOf(hashes)}`;

const folderOf = (dir: string, { address, version }: Locked) =>
  join(dir, ".terraform/providers", address, version, PLATFORM);

/**
 * Fetches each locked provider once in a job, from GitHub's cache or through the first `init` that needs it, and puts
 * it where each other `init` finds it installed already. No two engines ever write to one folder.
 */
export class ProviderCache {
  private readonly packages = new Map<string, Promise<Package | undefined>>();
  private readonly entries: ProviderEntries;

  constructor(
    root: string,
    private readonly scratch: string,
    private readonly log: Log,
  ) {
    this.entries = new ProviderEntries(root);
  }

  readonly around = async (dir: string, init: () => Promise<unknown>): Promise<void> => {
    const missing = (await lockedIn(dir)).filter((provider) => !existsSync(folderOf(dir, provider)));
    const saving: Promise<unknown>[] = [];

    // A stack registers all its providers in one tick, so it waits only for earlier stacks and cannot deadlock.
    const supplied = missing.map((provider) => {
      const key = keyOf(provider);
      const earlier = this.packages.get(key);
      if (earlier) return this.supply(dir, provider, earlier);

      const restored = this.tolerate(provider, () => this.restore(provider));
      const kept = restored.then(async (files) => files ?? ended.then(() => this.keep(dir, provider)));
      this.packages.set(key, kept);
      saving.push(
        this.tolerate(provider, async () => {
          const files = await kept;
          if (files && !(await restored)) await this.entries.save(key, files);
        }),
      );
      return this.supply(dir, provider, restored);
    });
    const initialised: Promise<unknown> = Promise.all(supplied).then(init);
    const ended: Promise<unknown> = initialised.catch(() => undefined);
    await Promise.all([ended, ...saving]);
    await initialised;
  };

  private async supply(dir: string, provider: Locked, source: Promise<Package | undefined>): Promise<void> {
    const files = await source;
    const folder = folderOf(dir, provider);
    if (!files || (await this.tolerate(provider, () => place(files, folder)))) return;
    // Placing failed part-way. The engine would overwrite the shared files through the hard links made so far.
    await this.tolerate(provider, () => rm(folder, { recursive: true, force: true }));
  }

  private restore(provider: Locked): Promise<Package | undefined> {
    return this.entries.restore(keyOf(provider), async (files) => {
      if (!provider.hashes.includes(await hashOf(files))) throw new Error("its entry does not match the lock file");
      // The hash does not cover file modes, so the entry's modes are not trusted.
      for (const path of files.values()) await chmod(path, 0o755);
      return this.store(files);
    });
  }

  private keep(dir: string, provider: Locked): Promise<Package | undefined> {
    return this.tolerate(provider, async () => {
      const folder = folderOf(dir, provider);
      // A symbolic link is not cached: it leads to a mirror or a plugin cache on this machine, which is faster.
      if (!(await lstat(folder).catch(() => undefined))?.isDirectory()) return undefined;
      const files = await packageIn(folder);
      if (provider.hashes.includes(await hashOf(files))) return this.store(files);
      this.log.info(`${provider.address} is not cached: no \`h1:\` hash in the lock file fits it on ${PLATFORM}.`);
      return undefined;
    });
  }

  private async store(files: Package): Promise<Package> {
    return place(files, await mkdtemp(join(this.scratch, "provider-")));
  }

  /** Turns a failure of the cache into a warning, since `init` can download the provider itself. */
  private tolerate<T>({ address }: Locked, work: () => Promise<T>): Promise<T | undefined> {
    return work().catch((error: unknown) => {
      this.log.warn(
        `The cache was not used for ${address}: ${error instanceof Error ? error.message : String(error)}.`,
      );
      return undefined;
    });
  }
}
