// A file in Git LFS or behind a filter, such as git-crypt, has another text in the checkout than in git's blob.
import { dirname, relative } from "node:path/posix";
import picomatch from "picomatch";
import type { Conversions } from "./attributes.js";
import { isLfsPointer } from "./checkout.js";
import { isWithin } from "./files/paths.js";
import type { Tree } from "./files/tree.js";

const FILTER_LINE = /^("[^"]*"|\S+) (?:.* )?([-!]filter|filter=\S+)(?: |$)/;

/** Tells the files whose real text discovery cannot see. */
export function sealedIn(tree: Tree, conversions: Conversions[]): (file: string) => boolean {
  // As in git, a deeper file overrules one above it, and a later line an earlier one.
  const rules = conversions
    .toSorted((a, b) => a.file.length - b.file.length)
    .flatMap(({ file, lines }) => lines.flatMap((line) => ruleIn(dirname(file), line) ?? []));
  return (file) => {
    const text = tree.text(file) ?? "";
    if (isLfsPointer(text) || text.includes("\0")) return true;
    const real = tree.resolve(file);
    return real !== undefined && (rules.findLast(({ matches }) => matches(real))?.seals ?? false);
  };
}

function ruleIn(dir: string, line: string) {
  const [, written = "", setting = ""] = FILTER_LINE.exec(line) ?? [];
  const pattern = written.replace(/^"(.*)"$/, "$1");
  if (pattern === "" || pattern === "/") return undefined;
  const glob = pattern.includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`;
  const isMatch = picomatch(glob, { dot: true, nobrace: true, noextglob: true, nonegate: true });
  return {
    matches: (file: string) => isWithin(file, dir) && isMatch(relative(`/${dir}`, `/${file}`)),
    // Git LFS leaves a blob that is no pointer as it is.
    seals: setting.startsWith("filter=") && setting !== "filter=lfs",
  };
}
