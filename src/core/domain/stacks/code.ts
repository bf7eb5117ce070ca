import type { Tree } from "./files/tree.js";
import type { Fields } from "./hcl/value.js";
import { memo } from "./memo.js";
import { isCode, readModule, type Module } from "./module.js";
import { Unit, unitFile } from "./terragrunt/unit.js";
import { defaultsOf } from "./variables.js";

/** The modules and Terragrunt units of one tree, each read once. */
export class Code {
  constructor(readonly tree: Tree) {}

  readonly unit = memo((dir: string) => {
    const file = unitFile(this.tree, dir);
    return file === undefined ? undefined : new Unit(this.tree, file);
  });

  /** A module is the same under every root, unless it asks where that is. `paths` are values of its variables. */
  module(dir: string, root: string, paths?: Fields): Module {
    const under = this.asksForRoot(dir) ? root : ".";
    const key = `${under}\0${dir}\0${paths ? JSON.stringify(paths) : ""}`;
    const module = this.modules.get(key) ?? readModule(this.tree, dir, under, paths);
    this.modules.set(key, module);
    return module;
  }

  readonly defaults = memo((dir: string) => defaultsOf(this.module(dir, dir)));

  private readonly modules = new Map<string, Module>();

  private readonly asksForRoot = memo((dir: string) =>
    this.tree.filesIn(dir).some((file) => isCode(file) && /path\.(root|cwd)/.test(this.tree.text(file) ?? "")),
  );
}
