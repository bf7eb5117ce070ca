// Keyed digests of a value and of its parts, by which a known value can be compared with one that is partly unknown.
import * as z from "zod";
import { childOf, childrenOf, hasMark, isMap, type Mask, type Value } from "./json/values.js";

/** `null` stands for an unknown value, and a string for a value without parts. */
export type ValueDigests = null | string | Parts;

interface Parts {
  /** Absent where some part is unknown. */
  whole?: string;
  list?: ValueDigests[];
  /** By the digest of each key, since keys are values too. */
  map?: Record<string, ValueDigests>;
}

export const ValueDigests: z.ZodType<ValueDigests> = z.lazy(() =>
  z.union([
    z.null(),
    z.string(),
    z.object({
      whole: z.string().optional(),
      list: z.array(ValueDigests).optional(),
      map: z.record(z.string(), ValueDigests).optional(),
    }),
  ]),
);

export function digestValue(value: Value, unknown: Mask, sign: (facts: object) => string): ValueDigests {
  const whole = hasMark(unknown) ? undefined : sign([value]);
  const part = (step: string | number) => digestValue(childOf(value, step), childOf(unknown, step), sign);
  if (Array.isArray(value)) return { whole, list: value.map((_, index) => part(index)) };
  if (!isMap(value)) return whole ?? null;
  // The plan's JSON leaves an unknown value's key out of the map.
  const keys = [value, unknown].flatMap(childrenOf).map(([key]) => key);
  return { whole, map: Object.fromEntries(keys.map((key) => [sign({ key }), part(key)])) };
}

const wholeOf = (digests: ValueDigests) => (typeof digests === "string" ? digests : digests?.whole);

/** Whether `real` is `open`, but for the parts that `open` does not know. */
export function fillsIn(real: ValueDigests, open: ValueDigests): boolean {
  if (open === null) return true;
  if (typeof open === "string" || open.whole !== undefined) return wholeOf(real) === wholeOf(open);
  if (real === null || typeof real === "string") return false;
  if (open.list) return real.list !== undefined && fillsInList(real.list, open.list);

  const [filled, given] = [real.map, open.map ?? {}];
  return (
    filled !== undefined &&
    Object.keys(filled).every((key) => key in given) &&
    Object.entries(given).every(([key, part]) => fillsIn(filled[key] ?? null, part))
  );
}

/** The plan's JSON does not tell a set from a list. A set's elements change places, and may merge, once they are known. */
function fillsInList(real: ValueDigests[], open: ValueDigests[]): boolean {
  // Most lists match in order, and the search below is slow for a long one.
  if (real.length === open.length && real.every((part, index) => fillsIn(part, open[index] ?? null))) return true;
  return open.every((part) => real.some((each) => fillsIn(each, part))) && hasOnePlaceEach(real, open);
}

/** Whether each real element fills in an element of its own. This is bipartite matching, by augmenting paths. */
function hasOnePlaceEach(real: ValueDigests[], open: ValueDigests[]): boolean {
  const taken = new Map<number, ValueDigests>();
  const place = (part: ValueDigests, tried: Set<number>): boolean =>
    open.some((candidate, index) => {
      if (tried.has(index) || !fillsIn(part, candidate)) return false;
      tried.add(index);
      const rival = taken.get(index);
      if (rival !== undefined && !place(rival, tried)) return false;
      taken.set(index, part);
      return true;
    });
  return real.every((part) => place(part, new Set()));
}
