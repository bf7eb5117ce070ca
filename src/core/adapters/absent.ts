import { quote } from "../domain/text/quoting.js";
import { UserError } from "../domain/user-error.js";

/** The errors which say that a path does not lead to a file, or to a folder, whichever was asked for. */
const NOT_THERE = ["ENOENT", "ENOTDIR", "EISDIR", "ELOOP", "ENXIO", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"];

/** For the `catch` of a read: gives `fallback` where there is nothing to read, and throws where the read has failed. */
export const ifAbsent =
  <T>(fallback: T) =>
  (cause: unknown): T => {
    const { code = "", path, message } = cause as NodeJS.ErrnoException;
    if (NOT_THERE.includes(code)) return fallback;
    throw new UserError(
      `${path ? quote(path) : "A file"} could not be read: ${message}.`,
      "Make it readable for the job's user, or remove it, and try again.",
      { cause },
    );
  };
