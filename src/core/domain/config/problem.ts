import { push, withRemark } from "../advice.js";
import { UserError } from "../user-error.js";

/** Keys and list indexes, from the top of a file down to one value. */
export type KeyPath = readonly PropertyKey[];

/** A message about one value, before its line is known. */
export interface Remark {
  path: KeyPath;
  message: string;
}

export interface Problem {
  file: string;
  line: number;
  message: string;
}

/** Always one line, although a message may quote a value that has several. */
export const formatProblem = ({ file, line, message }: Problem): string =>
  `${file}:${line}: ${message.replace(/[\r\n]+/g, " ")}`;

export const formatPath = (path: KeyPath): string =>
  path.map((key, depth) => (typeof key === "number" ? `[${key}]` : `${depth === 0 ? "" : "."}${String(key)}`)).join("");

export const byLine = (problems: readonly Problem[]): Problem[] => problems.toSorted((a, b) => a.line - b.line);

export const invalidFile = (problems: readonly Problem[]): UserError =>
  new UserError(
    byLine(problems).map(formatProblem).join("\n"),
    withRemark("`planlock validate` checks the configuration on your own machine.", push("correct the file")),
  );
