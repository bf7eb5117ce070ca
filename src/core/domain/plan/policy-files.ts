// The files that conftest needs from the default branch, to judge as it does in a checkout of that branch.
import { basename, dirname, isAbsolute, relative } from "node:path/posix";
import * as z from "zod";
import { isLfsPointer } from "../stacks/checkout.js";
import { childOf, isWithin, locate } from "../stacks/files/paths.js";
import type { Tree } from "../stacks/files/tree.js";
import { names, quote } from "../text/quoting.js";
import { UserError } from "../user-error.js";

/** In the order in which conftest looks for them. */
const SETTINGS_FILES = ["conftest.json", "conftest.toml", "conftest.yaml", "conftest.yml"];
const DATA = /\.(json|ya?ml)$/;

const List = z.union([z.string().transform((text) => text.split(",").filter(Boolean)), z.array(z.string())]).optional();
const Settings = z.object({
  policy: List,
  data: List,
  update: List,
  capabilities: z.string().optional(),
  "fail-on-warn": z
    .union([z.boolean(), z.stringbool({ truthy: ["1", "t", "true"], falsy: ["0", "f", "false"] })])
    .optional(),
});
/** The settings that planlock has to know. conftest reads the rest itself. */
export type Settings = z.infer<typeof Settings>;

export interface SettingsFile {
  path: string;
  text: string;
}

/** The nearest settings file at or above a folder of policies. conftest runs in its directory. */
export function settingsFileFor(tree: Tree, folder: string): SettingsFile | undefined {
  const path = SETTINGS_FILES.map((name) => childOf(folder, name)).find((path) => tree.text(path) !== undefined);
  if (path) return { path, text: tree.text(path) ?? "" };
  return folder === "." ? undefined : settingsFileFor(tree, dirname(folder));
}

/** As in conftest, names are in any letter case, and the job's `CONFTEST_` variables outrank the file. */
export function readSettings(
  document: object,
  env: Record<string, string | undefined>,
  file = "conftest.toml",
): Settings {
  const written = new Map(Object.entries(document).map(([key, value]) => [key.toLowerCase(), value as unknown]));
  const valueOf = (key: string) => env[`CONFTEST_${key.toUpperCase().replaceAll("-", "_")}`] || written.get(key);
  const { data, error } = Settings.safeParse(
    Object.fromEntries(Object.keys(Settings.shape).map((key) => [key, valueOf(key)])),
  );
  if (data) return data;
  const keys = names(error.issues.map(({ path }) => String(path[0])));
  throw new UserError(
    `${keys} in ${quote(file)} has a value that conftest does not take.`,
    "Mend it on the default branch.",
  );
}

export interface PolicyOrder {
  /** The folders that judge this stack. */
  paths: string[];
  /** The folders of every entry in `policies`. */
  configured: string[];
  file: SettingsFile | undefined;
  settings: Settings;
}

export interface PolicyFiles {
  /** By path from the repository's root. */
  files: Map<string, string>;
  /** Where conftest runs. `policies` and `dataBeside` are relative to it. */
  dir: string;
  policies: string[];
  /** The policies' folders that hold data files, unless the settings say where the data is. */
  dataBeside: string[];
  /** The names below `data` that the policies read and do not define. */
  dataRead: string[];
  hasData: boolean;
}

export function policyFilesOf(tree: Tree, { paths, configured, file, settings }: PolicyOrder): PolicyFiles {
  const dir = dirname(file?.path ?? ".");
  const inRepository = (typed: string[] = []) => typed.flatMap((path) => locate(dir, path) ?? []);
  const overlaps = (path: string, others: string[]) =>
    others.some((other) => isWithin(path, other) || isWithin(other, path));

  // Folders that the settings list together with this stack's folders are libraries, unless `policies` gives them other
  // stacks.
  const listed = inRepository(settings.policy);
  const libraries = listed.some((path) => overlaps(path, paths))
    ? listed.filter((path) => !overlaps(path, configured))
    : [];
  const policies = [...paths, ...libraries];
  const rego = policies.flatMap((path) => {
    const files = filesAt(tree, path, /\.rego$/);
    if (files.length > 0 || settings.update?.length) return files;
    throw new UserError(`The default branch has no Rego file in ${names([path])}.`, "Correct `policies` there.");
  });

  // `name:path` puts a path's data below that name.
  const named = inRepository(settings.data?.map((path) => path.replace(/^[^:]+:/, "")));
  const absent = [...named, ...inRepository([settings.capabilities ?? []].flat())].find((path) => !tree.resolve(path));
  if (absent !== undefined) {
    throw new UserError(
      `conftest's settings name ${quote(absent)}, which the default branch does not have.`,
      `Commit it there, or correct ${quote(file?.path ?? "CONFTEST_DATA")}.`,
    );
  }
  const dataAt = (path: string) =>
    filesAt(tree, path, DATA).filter(([path]) => !SETTINGS_FILES.includes(basename(path)));
  const beside = settings.data ? [] : policies.filter((path) => dataAt(path).length > 0);
  const data = [...named, ...beside].flatMap(dataAt);
  const capabilities = inRepository([settings.capabilities ?? []].flat()).flatMap((path) => filesAt(tree, path, /$/));

  const fromDir = (path: string) => relative(`/${dir}`, `/${path}`) || ".";
  return {
    files: new Map([...rego, ...data, ...capabilities, ...(file ? [[file.path, file.text] as const] : [])]),
    dir,
    policies: policies.map(fromDir),
    dataBeside: beside.map(fromDir),
    dataRead: dataReadBy(rego.flatMap(([path, text]) => (path.endsWith("_test.rego") ? [] : text))),
    hasData: data.length > 0 || (settings.data ?? []).length > named.length,
  };
}

/** A path of the settings that leads into the job's workspace, where the pull request's files are. */
export const pathInWorkspace = ({ data = [], capabilities = "" }: Settings, workspace: string): string | undefined =>
  [...data.map((path) => path.replace(/^[^:]+:/, "")), capabilities].find(
    (path) => isAbsolute(path) && (isWithin(path, workspace) || isWithin(workspace, path)),
  );

function filesAt(tree: Tree, path: string, wanted: RegExp): [path: string, text: string][] {
  return tree.filesUnder(path).flatMap((file): [string, string][] => {
    const isSubmodule = tree.entry(file)?.mode === "160000";
    if (!isSubmodule && !wanted.test(file)) return [];
    const text = tree.text(file);
    if (tree.entry(file)?.mode.startsWith("100") && !isLfsPointer(text ?? "")) return [[file, text ?? ""]];
    throw new UserError(
      `The policies need ${quote(file)}, which is ${isSubmodule ? "in a submodule" : text ? "in Git LFS" : "a link to nothing in the repository"}.`,
      "Commit it to the default branch as plain files, or let `update` in `conftest.toml` download it.",
    );
  });
}

/** Reads the text alone, so the result serves only to choose between a warning, an error and neither. */
function dataReadBy(sources: string[]): string[] {
  const code = sources.join("\n").replace(/^\s*#.*/gm, "");
  const found = (pattern: RegExp) => [...code.matchAll(pattern)].map(([, name = "*"]) => name);
  const defined = ["conftest", ...found(/^\s*package\s+(\w+)/gm)];
  return [...new Set(found(/(?<![\w."])data(?:\.(\w+)|\[)/g))].filter((name) => !defined.includes(name));
}
