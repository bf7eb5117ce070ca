// The source that a plan was made from. Unlike the syntax that discovery evaluates, it loses nothing but layout.
import type { Expression } from "../../stacks/hcl/syntax.js";
import type { Value } from "../json/values.js";

/** An index that is computed, such as `[each.key]`. */
export const COMPUTED = null;
export const SPLAT = "*";

/** A name and the steps that follow it: `aws_subnet.a[0].id` is `["aws_subnet", "a", 0, "id"]`. */
export type Reference = (string | number | typeof COMPUTED)[];

/** A string as far as it can be told: its text, the references in it, and `COMPUTED` for all else. */
export type Template = (string | Reference | typeof COMPUTED)[];

export interface Code {
  /** Equal for two expressions that differ only in comments and layout. */
  text: string;
  references: Reference[];
  template: Template;
  /** The paths that the expression gives to `file()` and similar functions. */
  reads: Template[];
  /** The expression's structure. Few callers need it, so it is parsed on demand. */
  expression: () => Expression;
}

export interface Block {
  type: string;
  labels: string[];
  attributes: Map<string, Code>;
  blocks: Block[];
}

export interface ModuleSource {
  /** From the root module's directory. */
  dir: string;
  /** In the engine's order, so that an override follows what it overrides. */
  blocks: Block[];
  /** The text of each file that the grammar stumbled on. Nothing can be followed through such a module. */
  unparsed: string[];
}

/** By the names of the calls that lead to each: `""` is the root, and `"a.b"` is `module.a.module.b`. */
export type Modules = ReadonlyMap<string, ModuleSource>;

export interface PlanSource {
  modules: Modules;
  /** A digest of the provider versions in the lock file. */
  lockFile: string;
  /** A digest for each pattern of `read-paths.ts`, over the files that match it. */
  files: ReadonlyMap<string, string>;
  /** The data sources' values during the plan, by address. An encrypted plan does not tell. */
  data?: ReadonlyMap<string, Value>;
  /** The unit's Terragrunt files call `timestamp()`, so a variable may hold the time at which the plan began. */
  inputsTellTime?: boolean;
}

export const blocksOf = (blocks: Block[], type: string, ...labels: unknown[]): Block[] =>
  blocks.filter((block) => block.type === type && labels.every((label, index) => block.labels[index] === label));

/** Every definition of an argument. There are several where a file overrides another. */
export const argumentOf = (blocks: Block[], name: string): Code[] =>
  blocks.flatMap((block) => block.attributes.get(name) ?? []);

export const codeIn = (blocks: Block[]): Code[] =>
  blocks.flatMap((block) => [...block.attributes.values(), ...codeIn(block.blocks)]);

/** An argument's value, if that is a constant or a keyword. */
export function wordOf(blocks: Block[], name: string): string | undefined {
  const words = argumentOf(blocks, name).at(-1)?.template.flat();
  return words?.length === 1 && typeof words[0] === "string" ? words[0] : undefined;
}

/** Blocks as plain data, in which the order of arguments does not show. */
export const spell = (blocks: Block[]): object[] =>
  blocks.map(({ type, labels, attributes, blocks: nested }) => ({
    header: [type, ...labels],
    attributes: Object.fromEntries([...attributes].map(([name, { text }]) => [name, text])),
    blocks: spell(nested),
  }));
