// Values as HCL, with their unknown parts.
import { LosslessNumber } from "lossless-json";
import { childOf, isMap, type Mask, type Value } from "../plan/json/values.js";
import { keysOf } from "./planned-outputs.js";

/** The engines leave the result of `uuid()` unknown until the apply, so no helper resource has to appear in the plan. */
const UNKNOWN_TEXT = "uuid()";
const UNKNOWN = `jsondecode(${UNKNOWN_TEXT})`;

const CONVERSIONS: Record<string, string> = { list: "tolist", set: "toset", map: "tomap" };

/** JSON's escapes are HCL's, but for backspace and form feed. HCL also reads templates in a string. */
export const hclString = (text: string): string =>
  JSON.stringify(text)
    .replace(/\\./g, (escape) => ({ "\\b": "\\u0008", "\\f": "\\u000c" })[escape] ?? escape)
    .replace(/[$%](?=[$%]*\{)/g, (sign) => (sign === "$" ? "\\u0024" : "\\u0025"));

interface Described {
  value: Value;
  unknown: Mask;
  /** In the engines' JSON notation, such as `["set", "string"]`. */
  type?: Value;
  /** Marks the parts that are strings if they are unknown. */
  wasText?: Mask;
}

export function literalOf({ value, unknown, type = null, wasText = false }: Described): string {
  if (unknown === true) return wasText === true || type === "string" ? UNKNOWN_TEXT : UNKNOWN;
  if (typeof value === "string") return hclString(value);
  if (value instanceof LosslessNumber) return value.toString();
  if (!Array.isArray(value) && !isMap(value)) return JSON.stringify(value);

  const [kind, inner] = [childOf(type, 0), childOf(type, 1)];
  const conversion = typeof kind === "string" ? CONVERSIONS[kind] : undefined;
  const part = (step: string | number) =>
    literalOf({
      value: childOf(value, step),
      unknown: childOf(unknown, step),
      type: conversion ? inner : childOf(inner, step),
      wasText: childOf(wasText, step),
    });
  const literal = Array.isArray(value)
    ? `[${value.map((_, index) => part(index)).join(", ")}]`
    : `{${keysOf(value, unknown)
        .map((key) => `${hclString(key)} = ${part(key)}`)
        .join(", ")}}`;
  return conversion ? `${conversion}(${literal})` : literal;
}
