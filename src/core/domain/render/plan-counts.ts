import type { Counts } from "../plan/counts.js";
import { plural } from "../text/markdown.js";

/** Riskiest first. */
const PHRASES: [keyof Counts, (count: number) => string][] = [
  ["delete", (count) => `${count} to destroy`],
  ["replace", (count) => `${count} to replace`],
  ["forget", (count) => `${count} to forget`],
  ["invoke", (count) => `${plural(count, "action")} to invoke`],
  ["update", (count) => `${count} to update`],
  ["create", (count) => `${count} to add`],
  ["import", (count) => `${count} to import`],
  ["move", (count) => `${count} to move`],
  ["outputs", (count) => `${plural(count, "output")} to change`],
];

export function describeCounts(counts: Counts): string {
  const phrases = PHRASES.filter(([kind]) => counts[kind] > 0).map(([kind, phrase]) => phrase(counts[kind]));
  return phrases.join(", ") || "no changes";
}

/** Higher is riskier, and 0 is no change. One destroy outranks any number of updates. */
export function riskOf(counts: Counts): number {
  const risks = PHRASES.map(([kind], rank) => (counts[kind] > 0 ? PHRASES.length - rank + 1 - 1 / counts[kind] : 0));
  return Math.max(...risks);
}
