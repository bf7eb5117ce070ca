import type { Code } from "../stacks/code.js";
import { locate } from "../stacks/files/paths.js";
import type { Tree } from "../stacks/files/tree.js";
import { evaluate } from "../stacks/hcl/evaluate.js";
import { blocksOf } from "../stacks/hcl/syntax.js";
import { asText } from "../stacks/hcl/value.js";
import { findBlocks, isLocalSource } from "../stacks/module.js";
import { declarationOf, type Place } from "./annotations.js";

/** Where an object is declared or, if that is in a remote module, where the module is called. */
export function placeOf(code: Code, root: string, address: string): Place | undefined {
  const { module, block } = declarationOf(address);
  let dir = root;
  for (const name of module.split(".").filter(Boolean)) {
    const { sources, scope } = code.module(dir, root);
    const call = findBlocks(sources, "module").find(({ labels }) => labels[0] === name);
    if (!call) return undefined;
    const source = asText(evaluate(call.attributes.get("source"), scope));
    const next = isLocalSource(source) ? locate(dir, source) : undefined;
    if (next === undefined) return { path: call.file, line: call.line };
    dir = next;
  }
  const found = findBlocks(code.module(dir, root).sources, "resource").find(({ labels }) => labels.join(".") === block);
  return found && { path: found.file, line: found.line };
}

export interface TestFile {
  path: string;
  /** Every `run` says `command = plan`. The default is to apply. */
  onlyPlans: boolean;
}

export function testFilesOf(tree: Tree, dir: string): TestFile[] {
  const files = [dir, locate(dir, "tests") ?? dir].flatMap((folder) => tree.filesIn(folder));
  return files
    .filter((path) => /\.(tf|tofu)test\.(hcl|json)$/.test(path))
    .map((path) => {
      const file = tree.hcl(path);
      const commands =
        file && !file.broken && path.endsWith(".hcl")
          ? blocksOf(file, "run").map(({ attributes }) => attributes.get("command"))
          : [undefined];
      return { path, onlyPlans: commands.every((command) => command?.kind === "name" && command.name === "plan") };
    });
}
