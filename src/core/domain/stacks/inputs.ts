import { basename } from "node:path/posix";
import { digestOf, sha256 } from "../digest.js";
import { withoutSignIn } from "./backend.js";
import type { Code } from "./code.js";
import { matching, readsOfSteps } from "./configured-reads.js";
import type { Declaration } from "./declaration.js";
import { versionFilesOf } from "./engine-versions.js";
import { Footprint, type Finder } from "./footprint.js";
import { sourcesAt, type Module } from "./module.js";
import { locate } from "./paths.js";
import { readsOf } from "./reads.js";
import type { VersionFile } from "./stack.js";
import { asSetting } from "./state.js";
import { localSourcesOf } from "./terragrunt/settings.js";
import { traceModules, traceUnit } from "./trace.js";
import type { Tree } from "./tree.js";

export interface Inputs {
  footprint: Footprint;
  /** The root module: for a Terragrunt unit, its own directory and that of its source. */
  rootModules: Module[];
  modules: Module[];
  /** The var files in the order that the engine reads them. */
  varFiles: string[];
  versionFiles: VersionFile[];
  digest: string;
}

/** Everything that one stack reads. */
export function inputsOf(code: Code, finder: Finder, declaration: Declaration, configFile: string): Inputs {
  const { tree } = code;
  const { dir, workspace, backendConfig, env } = declaration.stack;
  const footprint = new Footprint(finder);
  const unit = code.unit(dir);
  if (unit) traceUnit(finder, footprint, unit);
  // Terragrunt copies the unit's files over those of its source, and runs there.
  const bases = [...new Set([...(unit ? localSourcesOf(tree, unit) : []), tree.resolve(dir) ?? dir])];
  const modules = traceModules(code, footprint, bases);

  const beside = bases.flatMap((base) => tree.filesIn(base));
  const named = declaration.stack.varFiles.flatMap((file) => locate(dir, file) ?? []);
  const varFiles = [
    ...beside.filter(isNamed(/^terraform\.tfvars/)),
    ...beside.filter(isNamed(/\.auto\.tfvars/)),
    ...named,
  ];
  footprint.add([...varFiles, ...beside.filter((file) => basename(file) === ".terraform.lock.hcl")]);
  // Where none is named, the job's own environment may be naming one.
  if (named.length === 0) footprint.add(beside.filter(isNamed(/\.tfvars/)));
  footprint.add(backendConfig.flatMap((value) => (asSetting(value) ? [] : (locate(dir, value) ?? []))));
  const versionFiles = versionFilesOf(tree, declaration);
  footprint.add(versionFiles.map(({ file }) => file));

  const inValues = sourcesAt(tree, varFiles).flatMap(({ file, hcl }) => readsOf(file, hcl, { names: {} }));
  for (const read of [...inValues, ...readsOfSteps(declaration, configFile)]) footprint.read(read, dir, bases);
  footprint.add(matching(finder, dir, declaration.patterns));
  footprint.add([...footprint.files].map((file) => tree.resolve(file) ?? file));

  const digest = digestOf({
    files: digestOfFiles(tree, footprint.files),
    configuration: { dir, workspace, env, varFiles: declaration.stack.varFiles, entry: declaration.entry },
    backend: backendConfig.flatMap((value) => {
      const setting = asSetting(value);
      return setting ? withoutSignIn(...setting) : [value];
    }),
    recipes: declaration.recipes,
  });
  return { footprint, rootModules: modules.slice(0, bases.length), modules, varFiles, versionFiles, digest };
}

const isNamed = (name: RegExp) => (file: string) => /\.tfvars(\.json)?$/.test(file) && name.test(basename(file));

function digestOfFiles(tree: Tree, files: ReadonlySet<string>): string {
  const lines = [...files].sort().map((file) => {
    const entry = tree.entry(file);
    return entry ? `${entry.mode} ${entry.id} ${file}\0` : "";
  });
  return sha256(lines.join(""));
}
