import { basename, dirname } from "node:path/posix";
import type { HclFile, ParseHcl } from "../hcl/syntax.js";
import { childOf, locate } from "./paths.js";

/** Git's entry for a file, a symbolic link or a submodule. */
export interface Entry {
  mode: string;
  id: string;
}

interface Directory {
  files: string[];
  dirs: string[];
}

const LINK = "120000";
const SUBMODULE = "160000";
const MAX_LINKS = 40;
const USUALLY_READ =
  /\.(tf|tofu|hcl|tfvars)(\.json)?$|\.(gitattributes|tfbackend|terraform-version|opentofu-version|tool-versions)$/;

/** The files of one commit, as a checkout would show them. Paths are relative to the repository root. */
export class Tree {
  /** Blobs whose text is not at hand. While there are any, what was learned from this tree is incomplete. */
  readonly wanted = new Set<string>();
  private readonly directories = new Map<string, Directory>();

  constructor(
    private readonly entries: ReadonlyMap<string, Entry>,
    private readonly texts: ReadonlyMap<string, string>,
    readonly parse: ParseHcl,
  ) {
    for (const [path, entry] of entries) {
      this.directory(dirname(path)).files.push(path);
      if (entry.mode === LINK || (entry.mode !== SUBMODULE && USUALLY_READ.test(path))) this.textOf(entry);
    }
  }

  get dirs(): string[] {
    return [...this.directories.keys()];
  }

  /** Follows symbolic links. A path inside a submodule ends at the submodule. Undefined if nothing is there. */
  resolve(path: string, links = 0): string | undefined {
    if (this.directories.has(path)) return path;
    const entry = this.entries.get(path);
    if (entry?.mode === LINK) {
      const target = links < MAX_LINKS ? locate(dirname(path), this.textOf(entry) ?? "/") : undefined;
      return target && this.resolve(target, links + 1);
    }
    if (entry) return path;
    const parent = dirname(path);
    const real = parent === path || this.directories.has(parent) ? undefined : this.resolve(parent, links);
    if (real === undefined || this.entries.get(real)?.mode === SUBMODULE) return real;
    return this.directories.has(real) ? this.resolve(childOf(real, basename(path)), links + 1) : undefined;
  }

  isDirectory(path: string): boolean {
    return this.directories.has(this.resolve(path) ?? "");
  }

  isFile(path: string): boolean {
    return this.entries.has(this.resolve(path) ?? "");
  }

  isSubmodule(path: string): boolean {
    return this.entries.get(path)?.mode === SUBMODULE;
  }

  /** The entry that a path leads to, or the link itself where it leads out of the repository. */
  entry(path: string): Entry | undefined {
    return this.entries.get(this.resolve(path) ?? path);
  }

  filesIn(dir: string): string[] {
    const real = this.resolve(dir) ?? "";
    const files = this.directories.get(real)?.files ?? [];
    return real === dir ? files : files.map((file) => childOf(dir, basename(file)));
  }

  /** Everything below a directory, through links too, except in the subdirectories that `skip` names. */
  filesUnder(dir: string, skip: (dir: string) => boolean = () => false, above: string[] = []): string[] {
    const real = this.resolve(dir) ?? "";
    const directory = this.directories.get(real);
    if (!directory) return this.entry(dir) ? [dir] : [];
    if (above.includes(real)) return [];
    return [...directory.files, ...directory.dirs.filter((child) => !skip(child))].flatMap((child) =>
      this.filesUnder(childOf(dir, basename(child)), skip, [...above, real]),
    );
  }

  text(path: string): string | undefined {
    const entry = this.entry(path);
    return entry?.mode.startsWith("100") ? this.textOf(entry) : undefined;
  }

  hcl(path: string): HclFile | undefined {
    const text = this.text(path);
    return text === undefined ? undefined : this.parse(text, path.endsWith(".json") ? "json" : "native");
  }

  private textOf({ id }: Entry): string | undefined {
    const text = this.texts.get(id);
    if (text === undefined) this.wanted.add(id);
    return text;
  }

  private directory(path: string): Directory {
    let directory = this.directories.get(path);
    if (!directory) {
      this.directories.set(path, (directory = { files: [], dirs: [] }));
      if (path !== ".") this.directory(dirname(path)).dirs.push(path);
    }
    return directory;
  }
}
