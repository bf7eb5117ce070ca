// A pattern for an earlier value of an expression, if only the time has changed since.
import { stringify } from "lossless-json";
import type { Value } from "../json/values.js";

export const ANYTHING = Symbol("anything");

/** Texts that follow one another. A regular expression must be sticky. */
export type Pattern = (string | RegExp | typeof ANYTHING)[];

export const TIMESTAMP = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/y;

/** The functions that give another value at every apply, and what that looks like. */
export const EVER_NEW = new Map([
  ["timestamp", TIMESTAMP],
  ["uuid", /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/y],
]);

export const textOf = (value: Value): string => (typeof value === "string" ? value : (stringify(value) ?? ""));

export function fits(value: Value, pattern: Pattern): boolean {
  const text = textOf(value);
  const endsOf = (piece: string | RegExp, start: number): number[] => {
    if (typeof piece === "string") return text.startsWith(piece, start) ? [start + piece.length] : [];
    piece.lastIndex = start;
    return piece.test(text) ? [piece.lastIndex] : [];
  };
  const from = ([first = Infinity]: number[]) =>
    Array.from({ length: Math.max(text.length + 1 - first, 0) }, (_, index) => first + index);
  const ends = pattern.reduce(
    (starts, piece) => (piece === ANYTHING ? from(starts) : starts.flatMap((start) => endsOf(piece, start))),
    [0],
  );
  return value !== null && ends.includes(text.length);
}
