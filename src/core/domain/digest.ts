import { createHash } from "node:crypto";
import { stringify } from "safe-stable-stringify";

export const sha256 = (data: string | Uint8Array): string => createHash("sha256").update(data).digest("hex");

/** Equal values give equal digests, whatever the order of their keys. */
export const digestOf = (value: object): string => sha256(stringify(value));
