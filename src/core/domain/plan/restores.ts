import type { Change } from "./json/format.js";
import {
  changedPaths,
  childOf,
  childrenOf,
  hasMark,
  maskAt,
  valueAt,
  type Mask,
  type Path,
  type Value,
} from "./json/values.js";

/** Whether an update takes back `updates`, which are the same object's and in order, and does nothing else. */
export function restores(
  update: Change,
  updates: Change[],
): "restores-values" | "other-values" | "changed-since" | "foreign" {
  const [first] = updates;
  if (!first || !fits(childOf(first.before, "id"), childOf(update.before, "id"))) return "foreign";

  const paths = pathsOf(update);
  const touched = updates.flatMap(pathsOf);
  if (!paths.every((path) => touched.some((other) => overlap(path, other)))) return "foreign";

  const leadsTo = ({ after, after_unknown }: Change, values: Value, path: Path) =>
    fits(valueAt(values, path), valueAt(after, path), maskAt(after_unknown, path));
  if (!paths.every((path) => leadsTo(update, first.before, path))) return "other-values";

  // A value that the rollback leaves to the provider, such as an etag, changes by itself.
  const chosen = paths.filter((path) => maskAt(update.after_unknown, path) !== true);
  const isAsApplied = (path: Path) => updates.some((applied) => leadsTo(applied, update.before, path));
  return chosen.every(isAsApplied) ? "restores-values" : "changed-since";
}

const pathsOf = ({ before, after, after_unknown }: Change): Path[] => changedPaths(before, after, after_unknown);

const overlap = (a: Path, b: Path): boolean => a.slice(0, b.length).every((step, index) => step === b[index]);

/** Whether a value is the planned one, wherever that is known. */
function fits(value: Value, planned: Value, unknown: Mask = false): boolean {
  if (unknown === true) return true;
  if (!hasMark(unknown)) return changedPaths(value, planned, false).length === 0;
  return [value, planned]
    .flatMap(childrenOf)
    .every(([step]) => fits(childOf(value, step), childOf(planned, step), childOf(unknown, step)));
}
