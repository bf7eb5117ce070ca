// The engines give no type for an output that is partly unknown, and their JSON writes a set as a list. The type that
// the output had before tells them apart.
import { LosslessNumber } from "lossless-json";
import { childOf, childrenOf, hasMark, isMap, type Mask, type Value } from "../plan/json/values.js";

/** Types are in the engines' JSON notation, and null where nothing tells. */
export function likelyType(value: Value, unknown: Mask, earlier: Value): Value {
  if (unknown === true) return null;
  // A list or a map that is partly unknown stays a tuple or an object, since converting it could hide its known parts.
  const converts = childOf(earlier, 0) === "set" || !hasMark(unknown);
  if (converts && fits(value, unknown, earlier)) return earlier;
  const parts = childrenOf(value).map(
    ([step, part]) => [step, likelyType(part, childOf(unknown, step), typeAt(earlier, step))] as const,
  );
  if (Array.isArray(value)) return ["tuple", parts.map(([, type]) => type)];
  return isMap(value) ? ["object", Object.fromEntries(parts)] : null;
}

const isOneOf = (type: Value, ...kinds: string[]): boolean => kinds.some((kind) => kind === childOf(type, 0));

const typeAt = (type: Value, step: string | number): Value =>
  isOneOf(type, "list", "set", "map") ? childOf(type, 1) : childOf(childOf(type, 1), step);

function fits(value: Value, unknown: Mask, type: Value): boolean {
  if (unknown === true || value === null) return true;
  if (typeof value === "number" || value instanceof LosslessNumber) return type === "number";
  if (!Array.isArray(value) && !isMap(value)) return type === (typeof value === "boolean" ? "bool" : "string");
  return (
    (Array.isArray(value) ? isOneOf(type, "list", "set", "tuple") : isOneOf(type, "map", "object")) &&
    childrenOf(value).every(([step, part]) => fits(part, childOf(unknown, step), typeAt(type, step)))
  );
}
