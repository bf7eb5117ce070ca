// A message is written once, as plain text with `names` in backticks, and serves in logs, statuses and comments.
import type { Problem } from "../problem.js";
import { code, fence, fitBytes, text } from "./markdown.js";

const LONGEST_MESSAGE = 3000;
const NAMES_LISTED = 5;

/** Somebody else's words inside a message. */
export const quote = (value: string): string => `\`${fitBytes(value, 300).replaceAll("`", "'").replace(/\s/g, " ")}\``;

export const joined = (items: string[]): string => new Intl.ListFormat("en-GB").format(items);

export function names(values: string[]): string {
  const more = values.length - NAMES_LISTED;
  return joined([...values.slice(0, NAMES_LISTED).map(quote), ...(more > 0 ? [`${more} more`] : [])]);
}

/** A command to paste, naming stacks as the command parser reads them. */
export function commandFor(verb: string, stacks: string[], options = ""): string {
  const words = stacks.slice(0, NAMES_LISTED).map((name) => (/[\s'"]/.test(name) ? `"${name}"` : name));
  return quote(["planlock", verb, ...words, options].join(" ").trim());
}

export const sentence = ({ cause, remedy }: Problem): string =>
  remedy ? `${cause}${cause.includes("\n") ? "\n" : " "}${remedy}` : cause;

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
  remedy ? `${prose(cause)} ${prose(remedy)}` : prose(cause);

export const shortCommit = (commit: string): string => commit.slice(0, 7);

export const moment = (time: number): string => `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;
