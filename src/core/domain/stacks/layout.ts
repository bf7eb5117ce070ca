import { push } from "../advice.js";
import type { Config } from "../config/schema.js";
import { UserError } from "../user-error.js";
import { coverOf } from "./coverage.js";
import { declareStacks, workingDirectory, type Viewpoint } from "./declared.js";
import { linkStacks, type Links } from "./dependencies.js";
import { requiredVersionsOf } from "./engine-versions.js";
import { atOrBelow } from "./exclusions.js";
import type { Tree } from "./files/tree.js";
import { groupBy } from "./group-by.js";
import { inputsOf, type Inputs } from "./inputs.js";
import { lockKeyOf, type Known } from "./known.js";
import { sensitiveVariables } from "./module.js";
import type { Moves } from "./moves.js";
import { linkPromotions } from "./promotion-links.js";
import { remoteStates } from "./remote-states.js";
import { routeOf } from "./route-of.js";
import { underRules, type Ruled } from "./ruled.js";
import type { Layout, Stack, Warning } from "./stack.js";
import { addressesOf } from "./state.js";
import { Surroundings } from "./surroundings.js";
import { isExcluded } from "./terragrunt/switches.js";
import { unitsIn } from "./units.js";
import { dependenciesOf, readsMergedMocks } from "./unit-settings.js";

const EMPTY_BACKEND = "The backend block is empty. Give its settings with `backend_config` or `backend-config`.";
const EXCLUDED = "Terragrunt's `exclude` or `skip` switches this unit off, so it is neither planned nor applied.";

export function layoutOf(tree: Tree, config: Config, viewpoint: Viewpoint, known: Known, moves?: Moves): Layout {
  const knownRoots = new Set([...known.byName.values()].map(({ stack }) => stack.dir));
  const found = declareStacks(tree, config, viewpoint, knownRoots);
  const { live, ignored } = underRules(found.code, found.declarations, known, moves);
  const rules = known.rules ?? config;
  const [ownIgnores, ignores] = [atOrBelow(config.ignore), atOrBelow(rules.ignore)];
  const both = (path: string) => ownIgnores(path) && ignores(path);
  const around = new Surroundings(found.code, found.finder, [...live, ...ignored], config.source ?? "", both);
  const all = live.map((declaration) => draft(around, declaration));
  const [drafts, excluded] = [all.filter((each) => !each.excluded), all.filter((each) => each.excluded)];
  const byName = new Map(drafts.map((each) => [each.stack.name, each]));
  if (byName.size < drafts.length) throw sameName(drafts.map(({ stack }) => stack.name));

  const linked = linkStacks(drafts.map(({ links }) => links));
  const promotions = linkPromotions(drafts.map(({ declaration }) => declaration));
  // A working directory hides the other stacks, so nothing can be said about links to them.
  const aboutLinks =
    viewpoint.inputs.workingDirectory === undefined ? [...linked.warnings, ...promotions.warnings] : [];
  const warnings: Warning[] = [
    ...found.warnings,
    ...drafts.flatMap(({ warnings }) => warnings),
    ...aboutLinks,
    ...sharedStates(drafts),
    ...excluded.map(({ stack }) => ({ file: stack.dir, message: EXCLUDED })),
  ];
  const typed = viewpoint.inputs.workingDirectory;
  const population = {
    live: drafts,
    ignored: ignored.filter(({ stack }) => !known.rules || known.byName.has(stack.name)),
    ignores,
    sandbox: config.sandbox,
    workingDirectory: typed === undefined ? undefined : workingDirectory(typed),
  };
  return {
    stacks: drafts.map(({ stack }) => ({
      dependsOn: linked.dependsOn.get(stack.name) ?? [],
      promotedFrom: [],
      ...stack,
      ...promotions.byName.get(stack.name),
    })),
    config,
    warnings: [...new Map(warnings.map((each) => [`${each.file}:${each.line ?? 0}:${each.message}`, each])).values()],
    files: new Map(drafts.map(({ stack, inputs }) => [stack.name, inputs.files])),
    links: new Map(drafts.map(({ stack, links }) => [stack.name, links])),
    excluded: excluded.map(({ stack }) => ({ ...stack, dependsOn: [], promotedFrom: [] })),
    ignored: new Set(ignored.map(({ stack }) => stack.name)),
    leavesOut: (stack, file) => byName.get(stack)?.inputs.leavesOut(file) ?? false,
    units: unitsIn(found.code, found.finder, around.isSealed),
    isSubmodule: (path) => tree.isSubmodule(path),
    cover: (file) => coverOf(around, population, file),
    pruned: new Set(drafts.filter(({ pruned }) => pruned).map(({ stack }) => stack.name)),
  };
}

interface Draft {
  stack: Omit<Stack, "dependsOn" | "promotedFrom">;
  links: Links;
  declaration: Ruled;
  inputs: Inputs;
  excluded: boolean;
  pruned: boolean;
  warnings: Warning[];
}

function draft(around: Surroundings, declaration: Ruled): Draft {
  const { code } = around;
  const { name, dir, tags } = declaration.stack;
  const { state, continues } = declaration;
  const lockKey = lockKeyOf(declaration, state);
  const plainKey = lockKeyOf(declaration, { identity: state.plainIdentity });
  const unit = code.unit(dir);
  // This comes first, since evaluating it can open files that then count.
  const excluded = unit !== undefined && isExcluded(unit);
  const inputs = inputsOf(around, declaration);
  const units = unit ? dependenciesOf(unit) : { dirs: [], read: [], warnings: [] };
  const states = remoteStates(code, declaration, inputs, state.env);

  return {
    stack: {
      ruledAs: continues.map(({ stack: { dir, tags } }) => ({ dir, tags })),
      lockKey,
      guess: lockKey,
      plainKey: plainKey === lockKey ? undefined : plainKey,
      route: routeOf(around, declaration, state, inputs),
      unopened: state.identity === undefined || undefined,
      backendEnv: state.env,
      missingBackendConfig: state.missingBackendConfig,
      inputs: inputs.digest,
      versionFiles: inputs.versionFiles,
      requiredVersions: requiredVersionsOf(inputs.modules),
      sourceDirs: [...new Set([dir, ...inputs.modules.map((module) => module.dir)])],
      reads: [...inputs.footprint.named].sort(),
      readsOutputsOf: units.read,
      readsMergedMocks: unit ? readsMergedMocks(unit) : [],
      sensitiveVariables: [...new Set(inputs.rootModules.flatMap(sensitiveVariables))],
      // Last, because V8 is several times slower at adding keys to a copy than at copying into a literal.
      ...declaration.stack,
    },
    links: {
      name,
      dir,
      tags,
      addresses: addressesOf(code, declaration, state, inputs.varFiles),
      query: declaration.dependsOn?.tag_query,
      units: units.dirs,
      states: states.addresses,
    },
    declaration,
    inputs,
    excluded,
    // A stack that reads another stack's outputs must be planned with it, whatever the configuration says.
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
  const byAddress = groupBy(drafts, ({ stack, links }) =>
    links.addresses[0] === stack.lockKey ? [stack.lockKey] : [],
  );
  return [...byAddress.values()].flatMap(([first, second, ...others]) => {
    if (!first || !second) return [];
    const more = others.length > 0 ? `, as do ${others.length} more` : "";
    const message = `\`${first.stack.name}\` and \`${second.stack.name}\` have the same state${more}, so they share a lock.`;
    return [{ file: second.stack.dir, message }];
  });
}

function sameName(names: string[]): UserError {
  const name = names.toSorted().find((each, index, sorted) => each === sorted[index + 1]) ?? "";
  return new UserError(
    `Two stacks are both named \`${name}\`.`,
    push("rename the directory or the variant of one of them"),
  );
}
