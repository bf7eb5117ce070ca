// Format 2 of the ledger's `state.json`: the `Ledger` as it is in memory. A new optional field or kind needs no new
// format, since a version that meets one that it does not know stops instead of dropping it.
import * as z from "zod";
import { Ledger } from "./state.js";

export type Decoded =
  { kind: "read"; ledger: Ledger } | { kind: "unknown"; path: PropertyKey[] } | { kind: "damaged"; error: z.ZodError };

/** The schema is applied here too, so that no run can write what the next cannot read. */
export const encodeV2 = (ledger: Ledger): object => ({ format: 2, ...Ledger.parse(ledger) });

export function decodeV2(stored: object): Decoded {
  const { data, error } = Ledger.safeParse(stored);
  const path = error ? unknownKindsIn(error.issues, stored)[0] : firstDropped(stored, { format: 2, ...data });
  if (path) return { kind: "unknown", path };
  return error ? { kind: "damaged", error } : { kind: "read", ledger: data };
}

const fieldOf = (value: unknown, key: PropertyKey): unknown => (Object(value) as Record<PropertyKey, unknown>)[key];

/** The paths at which there is a word, where the schema has a choice of other words. */
function unknownKindsIn(issues: z.core.$ZodIssue[], stored: unknown): PropertyKey[][] {
  return issues.flatMap((issue) => {
    if (issue.code !== "invalid_union" && issue.code !== "invalid_value") return [];
    const value = issue.path.reduce(fieldOf, stored);
    if (typeof value === "string") return [issue.path];
    const within = issue.code === "invalid_union" ? unknownKindsIn(issue.errors.flat(), value) : [];
    return within.map((path) => [...issue.path, ...path]);
  });
}

/** The path of a field, at any depth, that parsing has left out. */
function firstDropped(stored: unknown, parsed: unknown): string[] | undefined {
  if (parsed === undefined) return [];
  if (typeof stored !== "object" || stored === null) return undefined;
  for (const [key, value] of Object.entries(stored)) {
    const below = firstDropped(value, fieldOf(parsed, key));
    if (below) return [key, ...below];
  }
  return undefined;
}
