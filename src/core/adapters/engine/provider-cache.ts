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

    // All turns are taken in one tick, so a stack waits only for earlier ones and never in a circle.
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
    // The engine would write through the links that were made.
    await this.tolerate(provider, () => rm(folder, { recursive: true, force: true }));
  }

  private restore(provider: Locked): Promise<Package | undefined> {
    return this.entries.restore(keyOf(provider), async (files) => {
      if (!provider.hashes.includes(await hashOf(files))) throw new Error("its entry does not match the lock file");
      // The hash does not cover modes.
      for (const path of files.values()) await chmod(path, 0o755);
      return this.store(files);
    });
  }

  private keep(dir: string, provider: Locked): Promise<Package | undefined> {
    return this.tolerate(provider, async () => {
      const folder = folderOf(dir, provider);
      // A link leads to a mirror or a plugin cache on this machine, which is faster than any download.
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

  /** `init` can do without any of this. */
  private tolerate<T>({ address }: Locked, work: () => Promise<T>): Promise<T | undefined> {
    return work().catch((error: unknown) => {
      this.log.warn(
        `The cache was not used for ${address}: ${error instanceof Error ? error.message : String(error)}.`,
      );
      return undefined;
    });
  }
}
