// A `.gitattributes` can change what a checkout writes for the files below it, although their blobs stay the same.
import { dirname } from "node:path/posix";
import { childOf, isWithin } from "./files/paths.js";
import type { Tree } from "./files/tree.js";

const CONVERTS = /\s[-!]?(binary|crlf|eol|filter|ident|text|working-tree-encoding)(=|\s|$)/;

/** The lines of one `.gitattributes` that may make git convert a file. */
export interface Conversions {
  file: string;
  lines: string[];
}

export function conversionsIn(tree: Tree): Conversions[] {
  const all = tree.dirs.flatMap((dir) => {
    const file = childOf(dir, ".gitattributes");
    const lines = tree.text(file)?.split("\n") ?? [];
    const tidy = lines.map((line) => line.trim().replace(/\s+/g, " ")).filter((line) => /^[^#]/.test(line));
    return tidy.length > 0 ? { file, lines: tidy } : [];
  });
  // Where a macro converts, any line may use it.
  const hasMacro = all.some(({ lines }) => lines.some((line) => line.startsWith("[attr]") && CONVERTS.test(line)));
  return all
    .map(({ file, lines }) => ({ file, lines: lines.filter((line) => hasMacro || CONVERTS.test(line)) }))
    .filter(({ lines }) => lines.length > 0)
    .sort((a, b) => (a.file < b.file ? -1 : 1));
}

/** Those that lie above any of a stack's files, and are not among them. */
export const conversionsOver = (all: Conversions[], files: ReadonlySet<string>): Conversions[] =>
  all.filter(({ file }) => !files.has(file) && [...files].some((each) => isWithin(each, dirname(file))));
