import { originsOfArgument, type Origin } from "../closure/origins.js";
import { nestedIn, type Place } from "../closure/place.js";
import { argumentOf, codeIn, type Block } from "../closure/source.js";
import type { Path } from "../json/values.js";

/** Where a planned attribute is set. A nested block's place in the plan need not be its place in the source. */
export function originsIn(place: Place, bodies: Block[], [name, ...path]: Path): Origin[] {
  const all = (blocks: Block[]) =>
    codeIn(blocks).map(({ expression }): Origin => ({ kind: "choice", site: place, expression: expression() }));
  if (name === undefined) return all(bodies);
  if (typeof name === "number") return originsIn(place, bodies, path);
  if (argumentOf(bodies, name).length > 0) return originsOfArgument(place, bodies, name, path);

  const nested = nestedIn(bodies, name);
  if (nested.length === 0) return [];
  return nested.some(({ type }) => type === "dynamic") ? all(nested) : originsIn(place, nested, path);
}
