import type { Declaration } from "./declaration.js";
import { evaluate, fieldsOf, settingsOf } from "./hcl/evaluate.js";
import { asText, isRecord, type Fields } from "./hcl/value.js";
import type { Inputs } from "./inputs.js";
import { findBlocks, moduleScope, sourcesAt, type Module } from "./module.js";
import type { Warning } from "./stack.js";
import { addressOf } from "./state.js";
import type { Tree } from "./tree.js";

const UNRESOLVED = "The state read here is not known without running the code. Name its stack in `depends_on`.";

/** The addresses of the states that a stack reads with `terraform_remote_state`. */
export function remoteStates(tree: Tree, { stack }: Declaration, { modules, varFiles }: Inputs) {
  const addresses: string[] = [];
  const warnings: Warning[] = [];
  for (const module of modules) {
    const blocks = findBlocks(module.sources, "data").filter(({ labels }) => labels[0] === "terraform_remote_state");
    if (blocks.length === 0) continue;
    // Terragrunt's inputs and a caller's arguments are not followed, so only a plain root's variables are known.
    const isPlainRoot = module.dir === stack.dir && !stack.engine.terragrunt;
    const names = {
      var: isPlainRoot ? variables(tree, module, stack.env, varFiles) : {},
      terraform: { workspace: stack.workspace },
    };
    const scope = moduleScope(module.sources, module.dir, stack.dir, names);
    for (const block of blocks) {
      const { backend, config = {}, workspace, count } = settingsOf(block, scope);
      if (count === 0) continue;
      const address = isRecord(config)
        ? addressOf({ type: asText(backend), settings: config }, stack.dir, asText(workspace ?? "default"))
        : undefined;
      if (address) addresses.push(address);
      else warnings.push({ file: block.file, line: block.line, message: UNRESOLVED });
    }
  }
  return { addresses, warnings };
}

/** In the engines' order of precedence: defaults, the environment, var files. */
function variables(tree: Tree, { sources, scope }: Module, env: Record<string, string>, varFiles: string[]): Fields {
  const defaults = findBlocks(sources, "variable").map(({ labels: [name = ""], attributes }) => {
    return [name, evaluate(attributes.get("default"), scope)] as const;
  });
  const fromEnv = Object.entries(env)
    .filter(([name]) => name.startsWith("TF_VAR_"))
    .map(([name, value]) => [name.slice("TF_VAR_".length), value] as const);
  const fromFiles = sourcesAt(tree, varFiles).flatMap(({ hcl }) => Object.entries(fieldsOf(hcl.attributes, scope)));
  return Object.fromEntries([...defaults, ...fromEnv, ...fromFiles]);
}
