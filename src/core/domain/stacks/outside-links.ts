// The dependencies of a layout's stacks on stacks that its inputs hide.
import { parseTagQuery } from "../config/tag-query.js";
import type { Links } from "./dependencies.js";
import { searchAmong } from "./search.js";
import type { Layout } from "./stack.js";

/** The names of the states that a stack reads, and that no stack of its layout has. */
export function statesReadOutside({ links }: Layout): (stack: string) => string[] {
  const own = new Set([...links.values()].flatMap(({ addresses }) => addresses));
  return (stack) =>
    links.get(stack)?.states.flatMap((names) => (names.some((name) => own.has(name)) ? [] : names)) ?? [];
}

/** Each stack of `layout` that depends on some of another layout's stacks, with the names of those. */
export function readersOf(others: Links[], layout: Layout): { stack: string; of: string[] }[] {
  const own = [...layout.links.values()];
  const [inOwn, inOthers, statesOf] = [searchAmong(own), searchAmong(others), statesReadOutside(layout)];
  const dirs = new Set(own.map(({ dir }) => dir));
  return own.flatMap(({ name, dir, query, units }) => {
    const parsed = query === undefined ? undefined : parseTagQuery(query);
    const queried = parsed && inOwn(parsed, dir).length === 0 ? inOthers(parsed, dir) : [];
    const [states, hidden] = [statesOf(name), units.filter((unit) => !dirs.has(unit))];
    const read = others.filter(
      (other) =>
        queried.includes(other) || hidden.includes(other.dir) || other.addresses.some((each) => states.includes(each)),
    );
    return read.length > 0 ? { stack: name, of: read.map((other) => other.name) } : [];
  });
}
