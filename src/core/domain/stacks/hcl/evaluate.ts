import { callPure } from "./functions.js";
import { blocksOf, type Body, type Expression } from "./syntax.js";
import { asText, FAILED, field, isKnownText, lazyFields, UNKNOWN, type Fields, type Value } from "./value.js";

export interface Scope {
  /** The values of bare names: `local`, `path`, `var`. */
  names: Fields;
  /** Functions that depend on where the code runs. Undefined for any other. */
  call?: (name: string, args: Value[]) => Value | undefined;
}

// Locals that double one another would otherwise exhaust the memory.
const MAX_TEXT = 100_000;

/** As much of a value as can be told without running anything. */
export function evaluate(expression: Expression | undefined, scope: Scope): Value {
  const each = (parts: Expression[]) => parts.map((part) => evaluate(part, scope));
  switch (expression?.kind) {
    case undefined:
      return null;
    case "literal":
      return expression.value;
    case "name":
      return field(scope.names, expression.name) ?? UNKNOWN;
    case "get": {
      const from = evaluate(expression.from, scope);
      return from === FAILED ? FAILED : (field(from, asText(evaluate(expression.key, scope))) ?? UNKNOWN);
    }
    case "list":
      return each(expression.parts);
    case "object": {
      const entries = expression.entries.map(([key, value]) => [asText(evaluate(key, scope)), value] as const);
      return entries.every(([key]) => isKnownText(key)) ? fieldsOf(entries, scope) : UNKNOWN;
    }
    case "template": {
      const parts = each(expression.parts);
      const value = parts.length === 1 ? (parts[0] ?? null) : parts.map(asText).join("");
      return typeof value === "string" && value.length > MAX_TEXT ? UNKNOWN : value;
    }
    case "call": {
      const args = each(expression.parts);
      if (args[0] === FAILED && expression.name !== "try") return FAILED;
      return scope.call?.(expression.name, args) ?? callPure(expression.name, args);
    }
    case "opaque":
      return UNKNOWN;
  }
}

/** Every value that an expression could have, where a condition cannot be decided. */
export function possibleValues(expression: Expression | undefined, scope: Scope): Value[] {
  const value = evaluate(expression, scope);
  if (value !== UNKNOWN || !expression) return [value];
  if (expression.kind === "template" && expression.parts.length === 1)
    return possibleValues(expression.parts[0], scope);
  if (expression.kind !== "call" || expression.name !== "?") return [value];
  return expression.parts.slice(1).flatMap((branch) => possibleValues(branch, scope));
}

export function fieldsOf(attributes: Iterable<readonly [string, Expression]>, scope: Scope): Fields {
  return lazyFields(Array.from(attributes, ([name, value]) => [name, () => evaluate(value, scope)]));
}

/** Attributes and nested blocks alike. */
export function settingsOf({ attributes, blocks }: Body, scope: Scope): Fields {
  return lazyFields([
    ...Array.from(attributes, ([name, value]) => [name, () => evaluate(value, scope)] as const),
    ...blocks.map((block) => [block.type, () => settingsOf(block, scope)] as const),
  ]);
}

/** The scope of some files' code: their `locals`, beside the given names. */
export function scopeOf(files: Body[], names: Fields, call?: Scope["call"]): Scope {
  const scope = { names, call };
  const locals = files.flatMap((file) => blocksOf(file, "locals")).flatMap((block) => [...block.attributes]);
  names.local = fieldsOf(locals, scope);
  return scope;
}
