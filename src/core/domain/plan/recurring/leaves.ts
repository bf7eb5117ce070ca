import type { Change } from "../json/format.js";
import { changedPaths, childOf, childrenOf, hasMark, isMap, type Mask, type Path, type Value } from "../json/values.js";

/**
 * The smallest parts in which a change's values differ, or may once they are known. Unlike `changedPaths`, it descends
 * into lists.
 */
export function changedLeaves({ before, after, after_unknown }: Change): Path[] {
  const within = (from: Value, to: Value, unknown: Mask, path: Path): Path[] => {
    const areLists = Array.isArray(from) && Array.isArray(to) && from.length === to.length;
    if (unknown === true || !(areLists || (isMap(from) && isMap(to))))
      return changedPaths(from, to, unknown).length > 0 ? [path] : [];
    const steps = new Set([from, to, unknown].flatMap(childrenOf).map(([step]) => step));
    const has = (value: Value, step: string | number) => !isMap(value) || Object.hasOwn(value, step);
    return [...steps].flatMap((step) => {
      const mask = childOf(unknown, step);
      // A key that comes or goes with a null value changes the map.
      if (path.length > 0 && !hasMark(mask) && has(from, step) !== has(to, step)) return [[...path, step]];
      return within(childOf(from, step), childOf(to, step), mask, [...path, step]);
    });
  };
  return within(before, after, after_unknown, []);
}

export function blankAt(value: Value, [step, ...path]: Path): Value {
  if (step === undefined) return null;
  if (Array.isArray(value)) return value.map((item, index) => (index === step ? blankAt(item, path) : item));
  return isMap(value) && Object.hasOwn(value, step) ? { ...value, [step]: blankAt(childOf(value, step), path) } : value;
}
