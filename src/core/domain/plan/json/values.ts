import { LosslessNumber } from "lossless-json";
import { stringify } from "safe-stable-stringify";

/** A JSON value. A number that a double cannot hold stays a `LosslessNumber`. */
export type Value = null | boolean | number | string | LosslessNumber | Value[] | ValueMap;
export interface ValueMap {
  [key: string]: Value;
}

/** Mirrors a value, with `true` at each part that is sensitive, or unknown. A mark covers all below it. */
export type Mask = Value;
export type Path = readonly (string | number)[];

export const isMap = (value: Value): value is ValueMap =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof LosslessNumber);

export function childrenOf(value: Value): [string | number, Value][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isMap(value) ? Object.entries(value) : [];
}

export function childOf(value: Value, step: string | number): Value {
  if (Array.isArray(value)) return typeof step === "number" ? (value[step] ?? null) : null;
  return isMap(value) && Object.hasOwn(value, step) ? (value[step] ?? null) : null;
}

export const valueAt = (value: Value, path: Path): Value => path.reduce(childOf, value);

export const maskAt = (mask: Mask, path: Path): Mask =>
  path.reduce<Mask>((parent, step) => parent === true || childOf(parent, step), mask);

export const leavesOf = (value: Value): Value[] =>
  Array.isArray(value) || isMap(value) ? Object.values(value).flatMap(leavesOf) : [value];

export const hasMark = (mask: Mask): boolean => leavesOf(mask).includes(true);

export const markedPaths = (mask: Mask, path: Path = []): Path[] =>
  mask === true ? [path] : childrenOf(mask).flatMap(([step, child]) => markedPaths(child, [...path, step]));

/**
 * The paths at which two values differ, or may once they are known. The search descends through maps; a list or a set
 * is one value.
 */
export function changedPaths(before: Value, after: Value, unknown: Mask, path: Path = []): Path[] {
  if (unknown === true || !isMap(before) || !isMap(after)) {
    return hasMark(unknown) || stringify(before) !== stringify(after) ? [path] : [];
  }
  const keys = new Set([before, after, unknown].flatMap(childrenOf).map(([key]) => key));
  return [...keys]
    .sort()
    .flatMap((key) => changedPaths(childOf(before, key), childOf(after, key), childOf(unknown, key), [...path, key]));
}
