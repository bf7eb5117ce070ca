// A message is written once, as plain text with `names` in backticks, and serves in logs, statuses and comments.
import type { Problem } from "../problem.js";
import { renderAdvice } from "./advice.js";
import { code, fence, fitBytes, text } from "./markdown.js";

const LONGEST_MESSAGE = 3000;

export const sentence = ({ cause, remedy }: Problem): string =>
  remedy ? `${cause}${cause.includes("\n") ? "\n" : " "}${renderAdvice(remedy)}` : cause;

/** A message as Markdown. Backticks make code and `#12` links to a pull request; nothing else in it is markup. */
export function prose(message: string): string {
  const short = fitBytes(message, LONGEST_MESSAGE);
  if (short.includes("\n")) return `\n${fence(short)}\n`;
  const render = (part: string, index: number) => {
    if (index % 2 === 1) return part.startsWith("#") ? part : code(part.slice(1, -1));
    return part.replace(/\S(.*\S)?/, text);
  };
  return short
    .split(/(`[^`]+`|(?<=^| )#\d+\b)/)
    .map(render)
    .join("");
}

export const problemProse = ({ cause, remedy }: Problem): string =>
  remedy ? `${prose(cause)} ${prose(renderAdvice(remedy))}` : prose(cause);

export const shortCommit = (commit: string): string => commit.slice(0, 7);

export const moment = (time: number): string => `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;
