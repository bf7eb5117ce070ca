import { sentence } from "../../domain/text/prose.js";
import { UserError } from "../../domain/user-error.js";
import type { Ports } from "../ports.js";

export const describeError = (error: unknown): string =>
  error instanceof UserError ? sentence(error.problem) : String(error);

/** For a `catch`, where what has failed is another change's trouble. */
export const warnOf =
  ({ log }: Ports<"log">) =>
  (error: unknown): void => {
    log.warn(describeError(error));
  };
