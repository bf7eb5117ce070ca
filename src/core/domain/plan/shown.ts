// The diff's part of a fingerprint. Unchanged attributes are left out, so an approval survives somebody else's change
// to them.
import { stringify } from "safe-stable-stringify";
import type { Change } from "./json/format.js";
import {
  changedPaths,
  childOf,
  childrenOf,
  isMap,
  markedPaths,
  maskAt,
  valueAt,
  type Mask,
  type Path,
  type Value,
} from "./json/values.js";

/** The facts about the object as a whole, such as its actions. */
export const courseOf = (change: Change): object => ({
  actions: change.actions,
  importing: change.importing,
  replacePaths: sorted(change.replace_paths),
  id: childOf(change.before, "id"),
});

export type Values = Pick<Change, "before" | "after" | "after_unknown" | "before_sensitive" | "after_sensitive">;

/** The change to each attribute that changes, by the attribute's name. */
export function changedAttributes(values: Values): Map<string, object> {
  const names = new Set([values.before, values.after, values.after_unknown].flatMap(childrenOf).map(([name]) => name));
  return new Map(
    [...names].flatMap((name) => {
      const at = (mask: Mask) => maskAt(mask, [name]);
      const facts = changesOf({
        before: childOf(values.before, name),
        after: childOf(values.after, name),
        after_unknown: at(values.after_unknown),
        before_sensitive: at(values.before_sensitive),
        after_sensitive: at(values.after_sensitive),
      });
      return facts.length > 0 ? [[String(name), facts]] : [];
    }),
  );
}

export function changesOf({ before, after, after_unknown, before_sensitive, after_sensitive }: Values): object[] {
  const changed = changedPaths(before, after, after_unknown).map((path) => {
    const unknown = maskAt(after_unknown, path);
    // A value that is about to be computed anew, such as an etag, changes by itself between two plans.
    if (unknown === true) return { path };
    return { path, before: valueAt(before, path), after: valueAt(after, path), unknown };
  });
  const unmarked = markedPaths(before_sensitive).filter((path) => maskAt(after_sensitive, path) !== true);
  return [
    ...changed,
    ...sorted(unmarked).map((path) => ({ unmarked: path })),
    ...sorted(newKeys(before, after)).map((path) => ({ gained: path })),
    ...sorted(newKeys(after, before)).map((path) => ({ lost: path })),
  ];
}

/** A key that comes or goes with a null value changes no value, yet it changes the map. */
function newKeys(from: Value, to: Value, path: Path = []): Path[] {
  if (!isMap(from) || !isMap(to)) return [];
  return Object.entries(to).flatMap(([key, value]) =>
    Object.hasOwn(from, key) ? newKeys(childOf(from, key), value, [...path, key]) : [[...path, key]],
  );
}

const sorted = (paths: readonly object[]): string[] => paths.map((path) => stringify(path)).sort();
