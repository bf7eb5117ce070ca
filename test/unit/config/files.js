import { parseConfig } from "../../../src/core/domain/config/parse.js";
import { formatProblem } from "../../../src/core/domain/config/problem.js";
import { UserError } from "../../../src/core/domain/user-error.js";

export const OWN = ".github/planlock.yml";
export const STATEGRAPH = ".stategraph/config.yml";

/** Lets a test indent its YAML. Line 1 is the line after the opening backtick. */
export function yaml(strings, ...values) {
  const lines = String.raw(strings, ...values)
    .replaceAll("\\${", "${")
    .split("\n")
    .slice(1);
  const indent = lines[0].search(/\S/);
  return lines.map((line) => line.slice(indent)).join("\n");
}

export const parse = (content, path = OWN) => parseConfig(path, Buffer.from(content));

/** Problems as `line: cause`. */
export const brief = (problems) => problems.map((problem) => formatProblem(problem).slice(problem.file.length + 1));

/** The errors of a file as `line: cause`. */
export function errorsOf(content, path = OWN) {
  try {
    parse(content, path);
    return [];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.message.split("\n").map((line) => line.replace(`${path}:`, ""));
  }
}
