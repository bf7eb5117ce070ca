import { details, plural, some } from "../text/markdown.js";

const OPEN_LINES = 6;

/** Sentences under a title: one beside it, a few below it, and any more folded away. */
export function shortList(title: string, lines: string[], maxBytes: number, word: string): string {
  const [only = ""] = lines;
  if (lines.length <= 1 && Buffer.byteLength(only) <= maxBytes) return only && `**${title}:** ${only}`;
  const list = some(
    lines.map((line) => `- ${line}`),
    maxBytes,
    word,
    "\n",
  );
  return lines.length > OPEN_LINES
    ? details(`${title}: ${plural(lines.length, word)}`, list)
    : `**${title}**\n\n${list}`;
}
