import { existsSync } from "node:fs";
import { join } from "node:path";
import { submoduleUrl, type Missing } from "../../domain/stacks/checkout.js";
import { filteredFiles, filtersSetUp } from "./filters.js";
import type { Git } from "./git.js";
import { isPointer, lfsPointers, pullLfs } from "./lfs.js";
import { sourcesOf, type Access } from "./remote.js";
import { declaredSubmodules, fetchSubmodule, isInitialised } from "./submodules.js";
import { SUBMODULE } from "./trees.js";
import { moveTo, remove, rewrite, undoEdits } from "./working-tree.js";

export interface Repository {
  git: Git;
  /** The repository's path from the workspace's root. */
  folder: string;
  url: string;
}

/**
 * Checks one commit out in the workspace. A submodule or an LFS file that cannot be fetched is deleted, so that
 * nothing can read an older commit or a pointer in its place.
 */
export class Checkout {
  /** The job's repository, and each submodule that was checked out at its pinned commit. */
  readonly repositories: Repository[] = [];
  /** The paths whose content planlock could not get. A user's hook may still supply them. */
  private readonly gaps: { missing: Missing; isSupplied: () => Promise<boolean> }[] = [];

  constructor(
    readonly commit: string,
    private readonly access: Access,
    private readonly hasLfs: boolean,
  ) {}

  async fill(repository: Repository, commit: string): Promise<void> {
    const entries = [...(await moveTo(repository.git, commit, repository.folder))];
    this.repositories.push(repository);
    await this.applyFilters(
      repository,
      entries.flatMap(([path, { mode }]) => (mode.startsWith("100") ? path : [])),
    );
    await this.fillLfs(repository);
    await this.fillSubmodules(
      repository,
      entries.flatMap(([path, { mode, id }]) => (mode === SUBMODULE ? { path, commit: id } : [])),
    );
  }

  /** The first path that `matter` accepts and whose content is still missing. */
  async firstMissing(matter: (path: string) => boolean): Promise<Missing | undefined> {
    for (const { missing, isSupplied } of this.gaps) if (matter(missing.path) && !(await isSupplied())) return missing;
    return undefined;
  }

  get missing(): Missing[] {
    return this.gaps.map(({ missing }) => missing);
  }

  async undoEdits(): Promise<void> {
    for (const { git } of this.repositories) await undoEdits(git);
  }

  private async applyFilters({ git, folder }: Repository, paths: string[]): Promise<void> {
    const filtered = await filteredFiles(git, paths);
    if (filtered.size === 0) return;
    // The checkout step wrote these files before a later step could set their filter up, so they are written again.
    await rewrite(git, [...filtered.keys()]);
    const setUp = await filtersSetUp(git);
    for (const [path, filter] of filtered) {
      if (setUp.has(filter)) continue;
      const isSupplied = async () => (await filtersSetUp(git)).has(filter);
      this.gaps.push({ missing: { kind: "filter", path: join(folder, path), filter }, isSupplied });
    }
  }

  private async fillLfs({ git, folder, url }: Repository): Promise<void> {
    const pointers = await lfsPointers(git);
    const detail = pointers.length > 0 && this.hasLfs ? await pullLfs(git, sourcesOf(url, this.access)) : "";
    for (const pointer of pointers) {
      const [file, path] = [join(git.cwd, pointer), join(folder, pointer)];
      const isSupplied = async () => existsSync(file) && !(await isPointer(file));
      if (await isSupplied()) continue;
      await remove(git, [pointer]);
      const missing: Missing = this.hasLfs ? { kind: "lfs", path, detail } : { kind: "lfs-not-installed", path };
      this.gaps.push({ missing, isSupplied });
    }
  }

  private async fillSubmodules(parent: Repository, pins: { path: string; commit: string }[]): Promise<void> {
    if (pins.length === 0) return;
    const declared = await declaredSubmodules(parent.git);
    for (const { path, commit } of pins) {
      const [git, folder, entry] = [parent.git.in(path), join(parent.folder, path), declared.get(path)];
      const leaveOut = async (missing: Missing) => {
        await remove(parent.git, [path]);
        const isSupplied = async () =>
          isInitialised(git) && (await git.attempt(["rev-parse", "HEAD"])).stdout.toString().trim() === commit;
        this.gaps.push({ missing, isSupplied });
      };
      if (!entry) {
        await leaveOut({ kind: "submodule-without-url", path: folder });
        continue;
      }
      const url = submoduleUrl(entry.url, parent.url);
      const detail = await fetchSubmodule(parent.git, git, { ...entry, url }, commit, sourcesOf(url, this.access));
      if (detail === undefined) await this.fill({ git, folder, url }, commit);
      else await leaveOut({ kind: "submodule", path: folder, detail });
    }
  }
}
