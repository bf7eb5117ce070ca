import { sha256 } from "../../domain/digest.js";

/** A name that any stack can have in an artifact. */
export const fileNameOf = (stack: string): string =>
  `${stack.replace(/[^\w@-]+/g, "_").slice(-80)}-${sha256(stack).slice(0, 8)}`;
