import { isExplicit, type Read } from "./files/reads.js";
import type { Tree } from "./files/tree.js";
import { evaluate, fieldsOf } from "./hcl/evaluate.js";
import { isRecord, UNKNOWN, type Fields, type Value } from "./hcl/value.js";
import { findBlocks, sourcesAt, type Module } from "./module.js";

// Locals can nest one another without end.
const MAX_DEPTH = 4;

export function defaultsOf({ sources, scope }: Module): Fields {
  return Object.fromEntries(
    findBlocks(sources, "variable").map(({ labels: [name = ""], attributes }) => [
      name,
      attributes.has("default") ? evaluate(attributes.get("default"), scope) : UNKNOWN,
    ]),
  );
}

/** The variables that a root is given, in the engines' order of precedence: the environment, then var files. */
export function givenToRoot(tree: Tree, env: Record<string, string>, varFiles: string[]): Fields {
  const fromEnv = Object.entries(env)
    .filter(([name]) => name.startsWith("TF_VAR_"))
    .map(([name, value]) => [name.slice("TF_VAR_".length), value] as const);
  const fromFiles = sourcesAt(tree, varFiles).flatMap(({ hcl }) =>
    Object.entries(fieldsOf(hcl.attributes, { names: {} })),
  );
  return Object.fromEntries([...fromEnv, ...fromFiles]);
}

/** The values that look like paths, in their places, with the rest unknown. Undefined where there is none. */
export function pathsAmong(value: Value, depth = 0): Value | undefined {
  if (typeof value === "string") return isExplicit(value) || value === "." ? value : undefined;
  if (typeof value !== "object" || value === null || depth === MAX_DEPTH) return undefined;
  const entries = Object.entries(value).map(([key, each]) => [key, pathsAmong(each, depth + 1)] as const);
  if (entries.every(([, each]) => each === undefined)) return undefined;
  const filled = entries.map(([key, each = UNKNOWN]) => [key, each] as const);
  return isRecord(value) ? Object.fromEntries(filled) : filled.map(([, each]) => each);
}

/** For values whose use is not followed. */
export const pathsGiven = (values: Fields, file: string): Read[] =>
  textsIn(pathsAmong(values)).flatMap((path) => (isExplicit(path) ? { kind: "given" as const, path, file } : []));

const textsIn = (value: Value | undefined): string[] =>
  typeof value === "object" && value !== null
    ? Object.values(value).flatMap(textsIn)
    : typeof value === "string"
      ? [value]
      : [];
