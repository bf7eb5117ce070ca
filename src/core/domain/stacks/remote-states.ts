import type { Code } from "./code.js";
import type { Declaration } from "./declaration.js";
import { settingsOf, type Scope } from "./hcl/evaluate.js";
import { asText, isRecord, type Fields } from "./hcl/value.js";
import type { Inputs } from "./inputs.js";
import { findBlocks, moduleScope, type Found, type Module } from "./module.js";
import type { Warning } from "./stack.js";
import { namesOf, type Backend, type State } from "./state.js";
import { givenToRoot } from "./variables.js";

const UNRESOLVED = "The state read here is not known without running the code. Name its stack in `depends_on`.";

const readsState = ({ labels: [type] }: Found) => type === "terraform_remote_state" || type === "tfe_outputs";

/** The names of each state that a stack reads with `terraform_remote_state` or `tfe_outputs`. */
export function remoteStates(code: Code, { stack }: Declaration, inputs: Inputs, backendEnv: State["env"]) {
  const addresses: string[][] = [];
  const warnings: Warning[] = [];

  function scopeFor({ dir, sources }: Module): Scope {
    // Terragrunt's inputs and a caller's arguments are not followed, so only a plain root's variables are known.
    const isPlainRoot = dir === stack.dir && !stack.engine.terragrunt;
    const known = isPlainRoot ? { ...code.defaults(dir), ...givenToRoot(code.tree, stack.env, inputs.varFiles) } : {};
    return moduleScope(sources, dir, stack.dir, { var: known, terraform: { workspace: stack.workspace } });
  }

  /** A setting that `tfe_outputs` leaves out comes from the provider, and then from the environment. */
  function inCloud({ organization, workspace }: Fields): Backend {
    const [provider = {}] = inputs.rootModules.flatMap((root) =>
      findBlocks(root.sources, "provider")
        .filter(({ labels, attributes }) => labels[0] === "tfe" && !attributes.has("alias"))
        .map((block) => settingsOf(block, scopeFor(root))),
    );
    const settings = {
      hostname: provider.hostname ?? stack.env.TFE_HOSTNAME ?? null,
      organization: organization ?? provider.organization ?? stack.env.TFE_ORGANIZATION ?? null,
      workspaces: { name: asText(workspace) },
    };
    return { type: "cloud", settings };
  }

  function namesIn(type: string | undefined, settings: Fields): string[] {
    if (type === "tfe_outputs") return namesOf(inCloud(settings), stack.dir, "default", {}).all;
    const { backend, config = {}, workspace } = settings;
    if (!isRecord(config)) return [];
    return namesOf({ type: asText(backend), settings: config }, stack.dir, asText(workspace ?? "default"), backendEnv)
      .all;
  }

  for (const module of inputs.modules) {
    const blocks = ["data", "ephemeral"].flatMap((type) => findBlocks(module.sources, type)).filter(readsState);
    if (blocks.length === 0) continue;
    const scope = scopeFor(module);
    for (const block of blocks) {
      const settings = settingsOf(block, scope);
      if (settings.count === 0) continue;
      const names = namesIn(block.labels[0], settings);
      if (names.length > 0) addresses.push(names);
      else warnings.push({ file: block.file, line: block.line, message: UNRESOLVED });
    }
  }
  return { addresses, warnings };
}
