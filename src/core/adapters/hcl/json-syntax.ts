import {
  literal,
  OPAQUE,
  type Block,
  type Body,
  type Expression,
  type HclFile,
} from "../../domain/stacks/hcl/syntax.js";
import { isRecord, type Value } from "../../domain/stacks/hcl/value.js";
import type { Grammar } from "./grammar.js";
import { parseNative } from "./native-syntax.js";

/** JSON does not tell blocks from attributes. These are the blocks that matter here, with their number of labels. */
const BLOCKS: Record<string, Record<string, number> | undefined> = {
  "": {
    ...{ terraform: 0, locals: 0, module: 1, variable: 1, data: 2, resource: 2, provider: 1, language: 0 },
    ...{ include: 0, remote_state: 0, dependencies: 0, dependency: 1, generate: 1 },
  },
  terraform: { backend: 1, cloud: 0 },
  language: { compatible_with: 0 },
};

export function parseJson(grammar: Grammar, source: string): HclFile {
  function expression(value: Value): Expression {
    if (Array.isArray(value)) return { kind: "list", parts: value.map(expression) };
    if (isRecord(value)) {
      return { kind: "object", entries: Object.entries(value).map(([key, item]) => [literal(key), expression(item)]) };
    }
    if (typeof value !== "string" || !/[$%]\{/.test(value)) return literal(value);
    // The string is parsed as a heredoc, where quotes need no escape. `chomp` removes the line break that this adds.
    const template = parseNative(grammar, `x = <<END_OF_STRING\n${value}\nEND_OF_STRING\n`).attributes.get("x");
    return { kind: "call", name: "chomp", line: 1, parts: [template ?? OPAQUE] };
  }

  function blocks(type: string, value: Value, labels: string[], count: number): Block[] {
    if (Array.isArray(value)) return value.flatMap((item) => blocks(type, item, labels, count));
    if (!isRecord(value)) return [];
    // An include's label is optional.
    const labelled = labels.length < count || (type === "include" && !("path" in value));
    if (!labelled) return [{ type, labels, line: 1, ...body(type, value) }];
    return Object.entries(value).flatMap(([label, item]) => blocks(type, item, [...labels, label], count));
  }

  function body(type: string, object: Record<string, Value>): Body {
    const result: Body = { attributes: new Map(), blocks: [] };
    for (const [name, value] of Object.entries(object)) {
      const count = BLOCKS[type]?.[name];
      if (typeof count === "number") result.blocks.push(...blocks(name, value, [], count));
      else if (name !== "//") result.attributes.set(name, expression(value));
    }
    return result;
  }

  const document = parseDocument(source);
  return { ...body("", document ?? {}), broken: !document };
}

function parseDocument(source: string): Record<string, Value> | undefined {
  try {
    const value = JSON.parse(source) as Value;
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
