// Terragrunt knows no unknown values. It is given a placeholder for each, and the inputs in which one arrives are made
// unknown again for the engine.
import { LosslessNumber, stringify } from "lossless-json";
import { digestOf } from "../digest.js";
import { childOf, childrenOf, hasMark, isMap, type Mask, type Path, type Value } from "../plan/json/values.js";
import { keysOf, type PlannedOutputs } from "./planned-outputs.js";

const PREFIX = "planlock-unknown-";

/** What `output -json` will print for the upstream. */
export function answerOf({ stack, outputs }: PlannedOutputs): string {
  const printed = outputs.flatMap(({ name, value, unknown, type, sensitive, change }) => {
    if (change === "removed") return [];
    const filled = withPlaceholders(value, unknown, [stack, name]);
    return [[name, { sensitive, type: hasMark(unknown) || type === null ? typeOf(filled) : type, value: filled }]];
  });
  return stringify(Object.fromEntries(printed)) ?? "{}";
}

function withPlaceholders(value: Value, unknown: Mask, path: Path): Value {
  if (unknown === true) return PREFIX + digestOf(path).slice(0, 12);
  const part = (step: string | number) =>
    withPlaceholders(childOf(value, step), childOf(unknown, step), [...path, step]);
  if (Array.isArray(value)) return value.map((_, index) => part(index));
  return isMap(value) ? Object.fromEntries(keysOf(value, unknown).map((key) => [key, part(key)])) : value;
}

function typeOf(value: Value): Value {
  if (Array.isArray(value)) return ["tuple", value.map(typeOf)];
  if (isMap(value)) return ["object", Object.fromEntries(childrenOf(value).map(([key, part]) => [key, typeOf(part)]))];
  if (typeof value === "number" || value instanceof LosslessNumber) return "number";
  return value === null ? "dynamic" : typeof value === "boolean" ? "bool" : "string";
}

/** Marks each string that has a placeholder in it, and each map that has one in a key. */
export function placeholdersIn(value: Value): Mask {
  if (Array.isArray(value)) return value.map(placeholdersIn);
  if (!isMap(value)) return typeof value === "string" && value.includes(PREFIX);
  if (Object.keys(value).some((key) => key.includes(PREFIX))) return true;
  return Object.fromEntries(childrenOf(value).map(([key, part]) => [key, placeholdersIn(part)]));
}

export const isPlaceholder = (value: Value): boolean =>
  typeof value === "string" && new RegExp(`^${PREFIX}[0-9a-f]+$`).test(value);
