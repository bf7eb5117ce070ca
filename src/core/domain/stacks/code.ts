import { memo } from "./memo.js";
import { isCode, readModule, type Module } from "./module.js";
import { Unit, unitFile } from "./terragrunt/unit.js";
import type { Tree } from "./tree.js";

/** The modules and Terragrunt units of one tree, each read once. */
export class Code {
  constructor(readonly tree: Tree) {}

  readonly unit = memo((dir: string) => {
    const file = unitFile(this.tree, dir);
    return file === undefined ? undefined : new Unit(this.tree, file);
  });

  /** A module is the same under every root, unless it asks where that is. */
  module(dir: string, root: string): Module {
    return this.modules(this.asksForRoot(dir) ? root : ".")(dir);
  }

  private readonly modules = memo((root: string) => memo((dir: string) => readModule(this.tree, dir, root)));

  private readonly asksForRoot = memo((dir: string) =>
    this.tree.filesIn(dir).some((file) => isCode(file) && /path\.(root|cwd)/.test(this.tree.text(file) ?? "")),
  );
}
