import { dirname } from "node:path/posix";
import type { Code } from "./code.js";
import type { Finder, Footprint } from "./footprint.js";
import { UNKNOWN } from "./hcl/value.js";
import { isCode, isLocalSource, type Module } from "./module.js";
import { locate } from "./paths.js";
import { readsOf } from "./reads.js";
import { sourcesOf } from "./terragrunt/settings.js";
import type { Unit } from "./terragrunt/unit.js";

const BROKEN = "This file could not be parsed in full";

/** Adds what a unit's configuration reads. */
export function traceUnit(finder: Finder, footprint: Footprint, unit: Unit): void {
  footprint.add([unit.file]);
  // Evaluating one part can open more, which this loop then reaches.
  for (const { file, hcl, scope } of unit.opened) {
    footprint.add([file]);
    if (hcl.broken) footprint.doubt([unit.dir], { file }, BROKEN);
    for (const read of readsOf(file, hcl, scope)) footprint.read(read, unit.dir, [unit.dir, dirname(file)]);
  }
  for (const read of unit.unopened) footprint.unopened(read, unit.dir);
  for (const source of sourcesOf(unit)) {
    // Code that cannot be seen may read whatever lies beside the unit.
    if (source.kind === "remote") footprint.add(finder.owned(unit.dir).filter((file) => !/\.md$/i.test(file)));
    if (source.kind === "unknown") footprint.anyModule(source);
  }
}

/** Adds the modules at `bases`, where relative paths start, and all that they call and read. */
export function traceModules(code: Code, footprint: Footprint, bases: string[]): Module[] {
  const dirs = new Set(bases);
  const modules: Module[] = [];
  for (const dir of dirs) {
    const module = code.module(dir, bases[0] ?? dir);
    modules.push(module);
    // A module in a submodule is that submodule's commit.
    footprint.add(code.tree.isDirectory(dir) ? code.tree.filesIn(dir).filter(isCode) : [dir]);
    for (const { file, hcl } of module.sources) if (hcl.broken) footprint.doubt([dir], { file }, BROKEN);
    for (const read of module.reads) footprint.read(read, dir, bases);
    for (const call of module.calls) {
      const local = isLocalSource(call.source);
      const target = local ? locate(dir, call.source.replaceAll("\\", "/")) : undefined;
      if (call.source.startsWith(UNKNOWN) || target?.includes(UNKNOWN)) footprint.anyModule(call);
      else if (target !== undefined) dirs.add(code.tree.resolve(target) ?? target);
    }
  }
  return modules;
}
