import { dirname } from "node:path/posix";
import picomatch from "picomatch";
import { globsOf } from "./configured-reads.js";
import type { Declaration } from "./declaration.js";

export type Matcher = (path: string) => boolean;

/** Matches what a glob matches, and all below it. */
export function atOrBelow(globs: string[]): Matcher {
  if (globs.length === 0) return () => false;
  const matches = picomatch(globs, { dot: true });
  const test: Matcher = (path) => matches(path) || (path !== "." && test(dirname(path)));
  return test;
}

/**
 * The files that a stack's `!` patterns exclude. A change cannot exclude its own files, so the default branch has to
 * agree.
 */
export function exclusionsOf({ stack, patterns, ruledPatterns = patterns }: Declaration): Matcher {
  const [own, ruled] = [patterns, ruledPatterns].map((list) => atOrBelow(globsOf(stack.dir, list, true)));
  return (file) => Boolean(own?.(file) && ruled?.(file));
}
