import { dirname, relative } from "node:path/posix";
import picomatch from "picomatch";
import { FAILED, isKnownText, UNKNOWN } from "./hcl/value.js";
import { memo } from "./memo.js";
import { childOf, isWithin, locate } from "./paths.js";
import type { Read } from "./reads.js";
import type { Warning } from "./stack.js";
import type { Tree } from "./tree.js";

/** Searches of one tree. Many stacks ask the same, so the answers are kept. */
export class Finder {
  constructor(
    readonly tree: Tree,
    private readonly isRoot: (dir: string) => boolean,
  ) {}

  /** All below a directory that is not in a nested root. */
  readonly owned = memo((dir: string) => this.tree.filesUnder(dir, this.isRoot));

  /** Only the directory before the first wildcard is searched. */
  readonly glob = memo((pattern: string) => {
    const { base, glob } = picomatch.scan(pattern, { unescape: true });
    const dir = base || ".";
    if (!glob) return this.tree.filesUnder(dir);
    const matches = picomatch(glob, { dot: true });
    const files = /\/|\*\*/.test(glob) ? this.tree.filesUnder(dir) : this.tree.filesIn(dir);
    return files.filter((file) => matches(dir === "." ? file : file.slice(dir.length + 1)));
  });

  /**
   * Files that a path could name, whatever its unknown parts turn out to be. Nested roots are left out where
   * only the start of the file's name is unknown, as in `${env}.hcl`.
   */
  readonly like = memo((path: string) => {
    const onlyName = !afterKnown(path).includes("/") && !path.endsWith(UNKNOWN);
    return (onlyName ? this.owned(knownDir(path)) : this.tree.filesUnder(knownDir(path))).filter(couldBe(path));
  });
}

/** The files that one stack reads. */
export class Footprint {
  readonly files = new Set<string>();
  /** Paths that the code names outright, whether or not git has them. */
  readonly named = new Set<string>();
  readonly warnings: Warning[] = [];

  constructor(private readonly finder: Finder) {}

  add(files: Iterable<string>): void {
    for (const file of files) this.files.add(file);
  }

  /** Errs towards affected: counts all in these directories that is not in a nested root. */
  doubt(dirs: string[], { file, line }: Omit<Warning, "message">, problem: string): void {
    for (const dir of dirs) this.add(this.finder.owned(dir));
    this.warnings.push({ file, line, message: `${problem}, so every file in the directory counts as read.` });
  }

  /** For a module source that cannot be told: it could be any directory that is not a root. */
  anyModule({ file, line }: Omit<Warning, "message">): void {
    this.add(this.finder.owned("."));
    const message =
      "This source is not known without running the code, so every file outside other roots counts as read.";
    this.warnings.push({ file, line, message });
  }

  /** For a Terragrunt configuration that could not be opened. With no clue to its path, it is taken to be above. */
  unopened(read: Read, unit: string): void {
    this.read(read, unit, [unit]);
    for (let dir = unit; read.path === UNKNOWN && dir !== ".";) {
      dir = dirname(dir);
      this.add(this.finder.tree.filesIn(dir).filter((file) => /\.(hcl|json|ya?ml)$/.test(file)));
    }
  }

  /** `home` is the directory of the code that reads; a relative path starts at any of `bases`. */
  read(read: Read, home: string, bases: string[]): void {
    if (read.path === "" || read.path === FAILED) return;
    if (read.path.startsWith(UNKNOWN) || (!isKnownText(read.path) && /\.\./.test(afterKnown(read.path)))) {
      if (read.kind === "read")
        this.doubt([home, ...bases], read, "The path read here is not known without running the code");
      return;
    }
    for (const base of bases) {
      const path = locate(base, read.path);
      if (path === undefined) continue;
      if (isKnownText(path)) this.readKnown(read, path, [home, base]);
      else this.readPattern(read, path, [home, base]);
    }
  }

  private readKnown({ kind, glob }: Read, path: string, around: string[]): void {
    const { tree } = this.finder;
    if (!tree.isDirectory(path)) {
      if (tree.entry(path)) this.files.add(path);
    } else if (kind === "word" || (kind === "mention" && around.some((dir) => isWithin(dir, path)))) {
      return;
    } else if (glob === undefined) {
      this.add(this.finder.owned(path));
    } else {
      const pattern = locate(escapeGlob(path), glob);
      this.add(isKnownText(glob) && pattern ? this.finder.glob(pattern) : tree.filesUnder(path));
    }
    if (kind !== "word") this.named.add(path);
  }

  private readPattern({ kind, glob, file, line }: Read, path: string, around: string[]): void {
    const dir = knownDir(path);
    const pattern = glob === undefined ? path : childOf(path, UNKNOWN);
    const inside = around.some((own) => isWithin(dir, own));
    // Without a known ending, a loose word or a mention that leads elsewhere could be any file at all.
    if (path.endsWith(UNKNOWN) && (kind === "word" || (kind === "mention" && !inside && dir === "."))) return;
    this.add(inside ? this.finder.owned(dir).filter(couldBe(pattern)) : this.finder.like(pattern));
    if (kind !== "read") return;
    const shown = relative(`/${around[0] ?? ""}`, `/${pattern}`).replaceAll(UNKNOWN, "*");
    const message = `The path read here is known only in part, so every file like \`${shown}\` counts as read.`;
    this.warnings.push({ file, line, message });
  }
}

export const escapeGlob = (path: string): string => path.replace(/[\\*?[\]{}()!+@|]/g, "\\$&");

const afterKnown = (path: string): string => path.slice(path.indexOf(UNKNOWN));

const knownDir = (path: string): string =>
  path.slice(0, Math.max(0, path.lastIndexOf("/", path.indexOf(UNKNOWN)))) || ".";

/** The path may also turn out to be a directory, with the file below it. */
function couldBe(path: string): (file: string) => boolean {
  const [first = "", ...pieces] = path.split(UNKNOWN);
  const last = `${pieces.pop() ?? ""}/`;
  return (file) => {
    let at = file.startsWith(first) ? first.length : -1;
    for (const piece of pieces) at = at < 0 || !file.includes(piece, at) ? -1 : file.indexOf(piece, at) + piece.length;
    return at >= 0 && `${file}/`.includes(last, at);
  };
}
