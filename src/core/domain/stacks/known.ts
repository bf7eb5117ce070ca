import type { Config } from "../config/schema.js";
import type { Declaration } from "./declaration.js";
import { declareStacks, type Viewpoint } from "./declared.js";
import type { Tree } from "./files/tree.js";
import { stateOf, type State } from "./state.js";

/** The stacks of the default branch, whose rules a change cannot edit for itself. */
export interface Known {
  byName: Map<string, Declaration>;
  byLockKey: Map<string, Declaration>;
  /** The default branch's configuration. Absent where the commit at hand is the default branch's. */
  rules?: Config;
}

export const NONE_KNOWN: Known = { byName: new Map(), byLockKey: new Map() };

/** A `state_id` and a name share one namespace, so a moved stack keeps its lock by giving its old name. */
export const lockKeyOf = ({ stateId, stack }: Declaration, { identity }: Pick<State, "identity">): string =>
  identity ?? stateId ?? stack.name;

export function knownStacks(tree: Tree, rules: Config, viewpoint: Viewpoint): Known {
  const { code, declarations } = declareStacks(tree, rules, viewpoint);
  const live = declarations.filter(({ ignored }) => !ignored);
  return {
    rules,
    byName: new Map(declarations.map((known) => [known.stack.name, known])),
    byLockKey: new Map(live.map((known) => [lockKeyOf(known, stateOf(code, known)), known])),
  };
}

export function underRules(declaration: Declaration, { byName }: Known): Declaration {
  const known = byName.get(declaration.stack.name);
  if (!known) return declaration;
  const stack = { ...declaration.stack, githubEnvironment: known.stack.githubEnvironment };
  const { ignored, stateId, promoteFrom, patterns: ruledPatterns } = known;
  return { ...declaration, stack, ignored, stateId, promoteFrom, ruledPatterns };
}
