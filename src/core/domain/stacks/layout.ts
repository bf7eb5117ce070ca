import type { Config } from "../config/schema.js";
import { UserError } from "../user-error.js";
import type { Declaration } from "./declaration.js";
import { linkStacks, type Links } from "./dependencies.js";
import { requiredVersionsOf } from "./engine-versions.js";
import { groupBy } from "./group-by.js";
import { inputsOf } from "./inputs.js";
import { lockKeyOf, underRules, type Known } from "./known.js";
import { sensitiveVariables } from "./module.js";
import { remoteStates } from "./remote-states.js";
import type { Layout, Stack, Warning } from "./stack.js";
import { stateOf } from "./state.js";
import { survey, type Survey, type Viewpoint } from "./survey.js";
import { dependenciesOf } from "./terragrunt/settings.js";
import type { Tree } from "./tree.js";

const EMPTY_BACKEND = "The backend block is empty. Give its settings with `backend_config` or `backend-config`.";

export function layoutOf(tree: Tree, config: Config, viewpoint: Viewpoint, known: Known): Layout {
  const knownRoots = new Set([...known.byName.values()].map(({ stack }) => stack.dir));
  const found = survey(tree, config, viewpoint, knownRoots);
  const drafts = found.declarations
    .map((declaration) => underRules(declaration, known))
    .filter(({ ignored }) => !ignored)
    .map((declaration) => draft(found, declaration, known, config.source ?? ""));
  const files = new Map(drafts.map(({ stack, files }) => [stack.name, files]));
  if (files.size < drafts.length) throw sameName(drafts.map(({ stack }) => stack.name));

  const linked = linkStacks(drafts.map(({ links }) => links));
  // A working directory hides the other stacks, so nothing can be said about links to them.
  const aboutLinks = viewpoint.inputs.workingDirectory === undefined ? linked.warnings : [];
  const warnings = [
    ...found.warnings,
    ...drafts.flatMap(({ warnings }) => warnings),
    ...aboutLinks,
    ...sharedStates(drafts),
  ];
  return {
    stacks: drafts.map(({ stack }) => ({
      ...stack,
      dependsOn: linked.dependsOn.get(stack.name) ?? [],
      promotedFrom: linked.promotedFrom.get(stack.name) ?? [],
    })),
    config,
    warnings: [...new Map(warnings.map((each) => [`${each.file}:${each.line ?? 0}:${each.message}`, each])).values()],
    files,
    pruned: new Set(drafts.filter(({ pruned }) => pruned).map(({ stack }) => stack.name)),
  };
}

interface Draft {
  stack: Omit<Stack, "dependsOn" | "promotedFrom">;
  links: Links;
  files: ReadonlySet<string>;
  pruned: boolean;
  warnings: Warning[];
}

function draft({ code, finder }: Survey, declaration: Declaration, known: Known, configFile: string): Draft {
  const { name, dir, tags, githubEnvironment } = declaration.stack;
  const state = stateOf(code, declaration);
  const lockKey = lockKeyOf(declaration, state);
  const inputs = inputsOf(code, finder, declaration, configFile);
  const unit = code.unit(dir);
  const units = unit ? dependenciesOf(unit) : { dirs: [], read: [], warnings: [] };
  const states = remoteStates(code.tree, declaration, inputs);
  // A new name for a known state does not shake off that state's rules.
  const ruled = (known.byName.get(name) ?? known.byLockKey.get(lockKey))?.stack;

  return {
    stack: {
      ...declaration.stack,
      ruleTags: ruled?.tags ?? tags,
      githubEnvironment: ruled?.githubEnvironment ?? githubEnvironment,
      lockKey,
      missingBackendConfig: state.missingBackendConfig,
      inputs: inputs.digest,
      versionFiles: inputs.versionFiles,
      requiredVersions: requiredVersionsOf(inputs.modules),
      sourceDirs: [...new Set([dir, ...inputs.modules.map((module) => module.dir)])],
      reads: [...inputs.footprint.named].sort(),
      readsOutputsOf: units.read,
      sensitiveVariables: [...new Set(inputs.rootModules.flatMap(sensitiveVariables))],
    },
    links: {
      name,
      dir,
      tags,
      address: state.address,
      query: declaration.dependsOn?.tag_query,
      promoteFrom: declaration.promoteFrom,
      units: units.dirs,
      states: states.addresses,
    },
    files: inputs.footprint.files,
    // What reads another stack's outputs must be planned with it, whatever the configuration says.
    pruned: Boolean(declaration.dependsOn?.prune_on_no_change) && units.dirs.length + states.addresses.length === 0,
    warnings: [
      ...(state.missingBackendConfig ? [{ file: dir, message: EMPTY_BACKEND }] : []),
      ...inputs.footprint.warnings,
      ...units.warnings,
      ...states.warnings,
    ],
  };
}

/** Two stacks on one state undo each other, so it is usually a backend that was copied and not edited. */
function sharedStates(drafts: Draft[]): Warning[] {
  const byAddress = groupBy(drafts, ({ stack, links }) => (links.address === stack.lockKey ? [stack.lockKey] : []));
  return [...byAddress.values()].flatMap(([first, second, ...others]) => {
    if (!first || !second) return [];
    const more = others.length > 0 ? `, as do ${others.length} more` : "";
    const message = `\`${first.stack.name}\` and \`${second.stack.name}\` have the same state${more}, so they share a lock.`;
    return [{ file: second.stack.dir, message }];
  });
}

function sameName(names: string[]): UserError {
  const name = names.toSorted().find((each, index, sorted) => each === sorted[index + 1]) ?? "";
  return new UserError(`Two stacks are both named \`${name}\`.`, "Rename the directory or the variant of one of them.");
}
