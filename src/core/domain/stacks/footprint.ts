import { dirname, relative } from "node:path/posix";
import { isDocumentation, isVarFile } from "./file-kinds.js";
import { above, childOf, isWithin, locate } from "./files/paths.js";
import type { Read } from "./files/reads.js";
import { afterKnown, couldBe, escapeGlob, knownDir, type Finder } from "./finder.js";
import { FAILED, isKnownText, UNKNOWN } from "./hcl/value.js";
import type { Warning } from "./stack.js";

type Place = Omit<Warning, "message">;

const WILDCARDS = /\*\*\/|[*?]+|\[[^\]/]+\]|\{[^{}]*,[^{}]*\}/g;
/** A longer text, or one of several lines, is a script that merely starts with a path. */
const ONE_PATH = /^.{1,500}$/;
const UPWARD_PATH = /\.\.\/[^\s"',\]}]+/g;

/** The files that one stack reads. */
export class Footprint {
  /** The files that the stack's code or its configuration names, outright or by a pattern. */
  readonly files = new Set<string>();
  /** The files that the stack may read, by a path that cannot be told. */
  readonly guessed = new Set<string>();
  /** Paths that the code names outright, whether or not git has them. */
  readonly named = new Set<string>();
  readonly warnings: Warning[] = [];
  private readsUnknown = false;

  constructor(private readonly finder: Finder) {}

  add(files: Iterable<string>): void {
    for (const file of files) this.files.add(file);
  }

  /** Errs towards affected: counts all files in these directories that are not in a nested root. */
  doubt(dirs: string[], place: Place, problem: string): void {
    const files = [...new Set(dirs)].flatMap((dir) => this.finder.owned(dir));
    this.guess(files, place, `${problem}, so every file in the directory counts as read.`);
  }

  /** For a module source that cannot be told: it could be any directory that is not a root, or any like `path`. */
  anyModule(place: Place, path?: string): void {
    const alike = path === undefined ? [] : this.finder.like(path);
    const message =
      "This source is not known without running the code, so every file outside other roots counts as read.";
    const inRoots = path !== undefined && knownDir(path) !== "." ? alike : [];
    this.guess([...this.finder.material("."), ...inRoots], place, message);
  }

  /** For code or values whose text cannot be seen: they may name any module or file. */
  sealed(file: string, dirs: string[]): void {
    const message =
      "This file is in Git LFS or behind a filter and cannot be searched, so every file outside other roots counts as read.";
    this.guess([...this.finder.material("."), ...dirs.flatMap((dir) => this.finder.owned(dir))], { file }, message);
  }

  /**
   * For a Terragrunt configuration that could not be opened. With no clue to its path, it is assumed to lie above the
   * unit.
   */
  unopened(read: Read, unit: string): void {
    this.read(read, unit, [unit]);
    for (let dir = unit; read.path === UNKNOWN && dir !== ".";) {
      dir = dirname(dir);
      this.add(this.finder.tree.filesIn(dir).filter((file) => /\.(hcl|json|ya?ml)$/.test(file)));
    }
  }

  /** A `run_cmd` script usually looks for settings above the unit, as far up as the configuration that runs it. */
  script(read: Read, unit: string): void {
    const { tree } = this.finder;
    const top = dirname(read.file);
    const scripts = [unit, top].flatMap((dir) => locate(dir, read.path) ?? []).filter((path) => tree.isFile(path));
    if (scripts.length === 0) return;
    this.add(scripts);
    const dirs = above(unit).filter((dir) => isWithin(dir, top));
    const files = dirs.flatMap((dir) => tree.filesIn(dir)).filter((file) => !isDocumentation(file));
    const message =
      "What this script reads cannot be told, so the files in each directory from here down to the unit count.";
    if (dirs.length > 0) this.guess(files, read, message);
  }

  /** `home` is the directory of the code that reads; a relative path starts at any of `bases`. */
  read(read: Read, home: string, bases: string[]): void {
    if (read.path === "" || read.path === FAILED) return;
    if (read.path.startsWith(UNKNOWN) || (!isKnownText(read.path) && /\.\./.test(afterKnown(read.path)))) {
      this.readUnknown(read, [home, ...bases]);
      return;
    }
    for (const base of bases) {
      const path = locate(base, read.path);
      if (path === undefined) continue;
      if (isKnownText(path)) this.readKnown(read, path, [home, base]);
      else this.readPattern(read, path, [home, base]);
    }
  }

  /** A path that the code does not reveal is often in a YAML or JSON file that the code reads. Call this last. */
  followDataFiles(home: string, bases: string[]): void {
    if (!this.readsUnknown) return;
    for (const file of [...this.files].filter((each) => /\.(ya?ml|json)$/.test(each))) {
      for (const path of new Set(this.finder.tree.text(file)?.match(UPWARD_PATH)))
        this.read({ kind: "mention", path, file }, home, [...bases, dirname(file)]);
    }
  }

  private guess(files: string[], { file, line }: Place, message: string): void {
    for (const each of files) this.guessed.add(each);
    this.warnings.push({ file, line, message });
  }

  /** Only how the path ends can be of use, as in `${var.root}/lambda`. */
  private readUnknown(read: Read, around: string[]): void {
    const whole = read.glob === undefined ? read.path : `${read.path}/${read.glob}`;
    const ending = UNKNOWN + widened(whole.replace(/^.*\.\.(?=\/|$)/s, "")).replace(/^\uE000+/, "");
    const telling = ending.includes("/") && /\w/.test(ending);
    const isPath = read.kind === "read" || (telling && read.kind === "argument");
    if (!isPath && (read.kind !== "given" || read.path.startsWith(UNKNOWN))) return;

    this.readsUnknown = true;
    const problem = "The path read here is not known without running the code";
    if (!telling) return this.doubt(around, read, problem);
    const files = [...around.flatMap((dir) => this.finder.owned(dir)), ...this.finder.endingLike(ending)];
    const shown = ending.replace(/\uE000+/g, "*");
    const message = `${problem}, so every file in the directory counts as read, and any outside the roots like \`${shown}\`.`;
    this.guess(files, read, message);
  }

  private readKnown(read: Read, path: string, around: string[]): void {
    const { kind, glob } = read;
    const { tree } = this.finder;
    if (!tree.isDirectory(path)) {
      if (tree.entry(path)) this.files.add(path);
      else if (kind !== "word" && path !== widened(path) && ONE_PATH.test(path)) this.add(this.finder.expand(path));
    } else if (kind === "word") {
      return;
    } else if ((kind === "mention" || kind === "given") && around.some((dir) => isWithin(dir, path))) {
      if (kind === "given" && !around.includes(path)) this.readAbove(read, path);
      return;
    } else if (glob === undefined) {
      // Packing a directory does not mean using the var files in it.
      for (const file of this.finder.owned(path)) (isVarFile(file) ? this.guessed : this.files).add(file);
    } else {
      const pattern = locate(escapeGlob(path), glob);
      this.add(isKnownText(glob) && pattern ? this.finder.glob(pattern) : tree.filesUnder(path));
    }
    if (kind !== "word") this.named.add(path);
  }

  private readAbove(read: Read, dir: string): void {
    const message = `What is read below \`${dir}\` cannot be told, so every file there counts, except in other roots.`;
    this.guess(this.finder.material(dir), read, message);
  }

  private readPattern(read: Read, path: string, around: string[]): void {
    const { kind, glob, file, line } = read;
    const spelled = knownDir(path);
    const start = this.finder.tree.isDirectory(spelled) && spelled !== "." ? spelled.length : 0;
    const loose = kind === "word" ? path : path.slice(0, start) + widened(path.slice(start));
    const dir = knownDir(loose);
    const pattern = glob === undefined ? loose : childOf(loose, UNKNOWN);
    const inside = around.some((own) => isWithin(dir, own));
    // Without a known ending, a loose word or a mention that leads elsewhere could be any file at all.
    if (path.endsWith(UNKNOWN) && kind === "word") return;
    if (path.endsWith(UNKNOWN) && (kind === "mention" || kind === "given") && !inside && dir === ".") {
      if (kind === "given") this.readAbove(read, dir);
      return;
    }
    const files = inside ? this.finder.owned(dir).filter(couldBe(pattern)) : this.finder.like(pattern);
    for (const each of files) (isVarFile(each) && !isVarFile(pattern) ? this.guessed : this.files).add(each);
    if (kind !== "read") return;
    const shown = relative(`/${around[0] ?? ""}`, `/${pattern}`).replaceAll(UNKNOWN, "*");
    const message = `The path read here is known only in part, so every file like \`${shown}\` counts as read.`;
    this.warnings.push({ file, line, message });
  }
}

/** A wildcard is one more part that is not known. */
const widened = (path: string): string => path.replace(WILDCARDS, UNKNOWN);
