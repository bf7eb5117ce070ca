import { basename, relative } from "node:path/posix";
import { push } from "../advice.js";
import type { Config, Dir, StackSettings, VariantsFrom } from "../config/schema.js";
import { VariantName } from "../config/values.js";
import { UserError } from "../user-error.js";
import { locate } from "./files/paths.js";
import { escapeGlob, type Finder } from "./finder.js";
import { callPure } from "./hcl/functions.js";
import { field, isRecord } from "./hcl/value.js";

/** One of a directory's stacks, as `dirs` describes it. */
export interface Variant {
  name?: string;
  /** The workspace as tags and patterns name it, whether or not it is selected. */
  workspace: string;
  selected: boolean;
  tags: string[];
  varFiles: string[];
  settings?: StackSettings;
  /** The environment before this one. */
  after?: string;
  /** The variant's entry in a JSON list, which the code may well read. */
  entry?: unknown;
  /** The file that holds that list. */
  list?: string;
}

export const SOLE: Variant = { workspace: "default", selected: true, tags: [], varFiles: [] };

export function variantsOf(finder: Finder, config: Config, dir: string, entry: Dir | undefined): Variant[] {
  const selected = entry?.create_and_select_workspace ?? config.create_and_select_workspace;
  const environments = Object.entries(entry?.environments ?? {}).map(([name, settings], index, all): Variant => {
    const after = all.slice(0, index).findLast(([, { ignore }]) => !ignore)?.[0];
    return { ...SOLE, name, workspace: settings.workspace, tags: [`env:${name}`], settings, after };
  });
  const workspaces = Object.entries(entry?.workspaces ?? {}).map(([workspace, settings]): Variant => {
    return { ...SOLE, name: workspace === "default" ? undefined : workspace, workspace, selected, settings };
  });
  if (entry?.variants_from) return generate(finder, dir, entry.variants_from);
  return environments.length + workspaces.length > 0 ? [...environments, ...workspaces] : [SOLE];
}

function generate(finder: Finder, dir: string, from: VariantsFrom): Variant[] {
  const refuse = (problem: string) =>
    new UserError(`\`variants_from\` of \`${dir}\` ${problem}.`, push("correct that, or the entry in `dirs`"));

  const found = from.json === undefined ? fromVarFiles(finder, dir, from.var_files ?? "") : fromList(finder, dir, from);
  if (!found) throw refuse(`needs \`${from.json ?? ""}\` to be a JSON file that holds a list`);

  const names = new Set<string>();
  return found.map(({ name: written, ...rest }) => {
    const name = VariantName.safeParse(typeof written === "number" ? String(written) : written).data;
    if (name === undefined) throw refuse(`has a name that is not one word: ${JSON.stringify(written ?? null)}`);
    if (names.has(name)) throw refuse(`has two variants named \`${name}\``);
    names.add(name);
    const workspace = from.workspace.replaceAll("${VARIANT}", () => name);
    return { ...SOLE, ...rest, name, workspace, tags: [`variant:${name}`] };
  });
}

type Generated = Partial<Omit<Variant, "name">> & { name: unknown };

function fromVarFiles(finder: Finder, dir: string, glob: string): Generated[] {
  const pattern = locate(escapeGlob(dir), glob);
  return (pattern === undefined ? [] : finder.glob(pattern)).toSorted().map((file) => ({
    name: basename(file).replace(/\.tfvars(\.json)?$/, ""),
    varFiles: [relative(`/${dir}`, `/${file}`)],
  }));
}

function fromList({ tree }: Finder, dir: string, { json = "", name_key }: VariantsFrom): Generated[] | undefined {
  const file = locate(dir, json) ?? "";
  const list = callPure("jsondecode", [tree.text(file) ?? ""]);
  if (!Array.isArray(list)) return undefined;
  return list.map((entry) => ({ name: isRecord(entry) ? field(entry, name_key) : entry, entry, list: file }));
}
