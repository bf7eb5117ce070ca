import { parse, stringify } from "lossless-json";
import { COMPUTED, type Block, type Code } from "../../domain/plan/closure/source.js";
import { childrenOf, isMap, type Value, type ValueMap } from "../../domain/plan/json/values.js";
import { OPAQUE, type Expression } from "../../domain/stacks/hcl/syntax.js";
import type { Grammar } from "../hcl/grammar.js";
import { parseJson } from "../hcl/json-syntax.js";
import { parseNativeSource } from "./native-source.js";

const CONNECTION = { connection: 0 };

/** JSON does not tell blocks from arguments. These are the language's own, with their number of labels. */
const BLOCKS: Record<string, Record<string, number> | undefined> = {
  "": {
    ...{ resource: 2, data: 2, ephemeral: 2, action: 2, module: 1, provider: 1, variable: 1, output: 1 },
    ...{ locals: 0, removed: 0, moved: 0, import: 0, terraform: 0, check: 1 },
  },
  resource: { provisioner: 1, ...CONNECTION },
  removed: { provisioner: 1, ...CONNECTION },
  provisioner: CONNECTION,
  action: { config: 0 },
};

/** The strings of these arguments are expressions, not templates. */
const BARE = /^(resource|data|ephemeral|action)\.provider$|^module\.providers$|^removed\.from$/;

/** The file as one block without a type, or undefined where any part of it cannot be parsed. */
export function parseJsonSource(grammar: Grammar, source: string): Block | undefined {
  function expression(text: string): Code {
    const code = parseNativeSource(grammar, `x = ${text}\n`)?.attributes.get("x");
    if (!code) throw new SyntaxError("The grammar stumbled on a string.");
    return code;
  }

  // Quotes need no escape in a heredoc.
  const template = (text: string) => expression(`<<END_OF_STRING\n${text}\nEND_OF_STRING`);

  function code(value: Value, isBare: boolean): Code {
    const strings = stringsIn(value);
    const parts = isBare ? strings.map(expression) : strings.filter((text) => /[$%]\{/.test(text)).map(template);
    const isWord = typeof value === "boolean" || (typeof value === "string" && parts.length === 0);
    const text = stringify(value) ?? "";
    let parsed: Expression | undefined;
    return {
      text,
      expression: () => (parsed ??= parseJson(grammar, `{"x":${text}}`).attributes.get("x") ?? OPAQUE),
      template: [isWord ? String(value) : COMPUTED],
      references: parts.flatMap(({ references }) => references),
      reads: parts.flatMap(({ reads }) => reads),
    };
  }

  function blocks(type: string, labels: string[], count: number, value: Value): Block[] {
    if (Array.isArray(value)) return value.flatMap((item) => blocks(type, labels, count, item));
    if (!isMap(value)) return [];
    if (labels.length === count) return [block(type, labels, value)];
    return Object.entries(value).flatMap(([label, item]) => blocks(type, [...labels, label], count, item));
  }

  function block(type: string, labels: string[], body: ValueMap): Block {
    const result: Block = { type, labels, attributes: new Map(), blocks: [] };
    for (const [name, value] of Object.entries(body)) {
      const count = BLOCKS[type]?.[name];
      if (typeof count === "number") result.blocks.push(...blocks(name, [], count, value));
      else if (name !== "//") result.attributes.set(name, code(value, BARE.test(`${type}.${name}`)));
    }
    return result;
  }

  try {
    const document = parse(source) as Value;
    return isMap(document) ? block("", [], document) : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Keys are templates too. */
const stringsIn = (value: Value): string[] =>
  typeof value === "string" ? [value] : childrenOf(value).flat().flatMap(stringsIn);
