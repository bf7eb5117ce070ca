import type { Config, Dir, Step, WhenModified } from "../config/schema.js";
import { parseTagQuery, type TagQuery } from "../config/tag-query.js";
import { cleanPath } from "./files/paths.js";
import type { EngineChoice, Stack, StackInputs } from "./stack.js";
import type { Variant } from "./variants.js";
import { engineOf, stepsOf, workflowChooser, type Branches } from "./workflow.js";

type Configured = Pick<
  Stack,
  | "name"
  | "dir"
  | "workspace"
  | "varFiles"
  | "backendConfig"
  | "engine"
  | "env"
  | "steps"
  | "tags"
  | "githubEnvironment"
  | "runner"
  | "autoplan"
>;

/** A stack as the configuration and the inputs describe it, before its code is read. */
export interface Declaration {
  stack: Configured;
  ignored: boolean;
  stateId?: string;
  patterns: string[];
  /** The patterns that the default branch gives the stack, where that branch is at another commit. */
  ruledPatterns?: string[];
  /** The steps of the stack's workflows under every destination branch. */
  stepsElsewhere: () => Step[];
  /** The JSON file of `variants_from`. */
  variantList?: string;
  dependsOn: WhenModified["depends_on"];
  /** The environments that the stack is promoted from. */
  promoteFrom?: TagQuery;
  /** How the stack would be run from each possible head branch, hooks included. */
  recipes: { engine: EngineChoice; steps: Stack["steps"]; hooks: Config["hooks"] }[];
  /** The stack's entry in the list of `variants_from`. */
  entry?: unknown;
}

export interface Root {
  dir: string;
  entry?: Dir;
  isUnit: boolean;
  ignored: boolean;
}

export function declarer(config: Config, branches: Branches, inputs: StackInputs) {
  const choose = workflowChooser(config, branches);
  const inputWorkspace = inputs.workspace?.trim() === "" ? undefined : inputs.workspace?.trim();

  return ({ dir, entry, isUnit, ignored }: Root, variant: Variant): Declaration => {
    const levels = [entry, variant.settings].filter((level) => level !== undefined);
    const modified = [config, ...levels].map((level) => level.when_modified);
    const workspace = inputWorkspace ?? variant.workspace;
    const tags = [`dir:${dir}`, `workspace:${workspace}`, ...variant.tags, ...levels.flatMap((level) => level.tags)];
    const { workflow, possible, ...choice } = choose({ dir, tags });

    const destination = choice.destination ?? (entry?.lock_branch_target === "dest_branch" ? branches.base : undefined);
    const parts = [variant.name, inputWorkspace === "default" ? undefined : inputWorkspace, destination];
    const suffix = parts.some(Boolean) ? `@${parts.filter(Boolean).join("+")}` : "";
    const patterns = last(modified, "file_patterns");

    return {
      stack: {
        name: dir + suffix,
        dir,
        workspace: inputWorkspace ?? (variant.selected ? workspace : "default"),
        varFiles: [...levels.flatMap((level) => level.var_files), ...variant.varFiles, ...inputs.varFiles].map(
          cleanPath,
        ),
        backendConfig: [...levels.flatMap((level) => level.backend_config), ...inputs.backendConfig],
        engine: engineOf(config, workflow, isUnit, inputs.engine),
        env: Object.fromEntries([config, ...levels].flatMap(({ env }) => Object.entries(env))),
        steps: stepsOf(workflow),
        tags: [...new Set([...tags, ...choice.tags])],
        githubEnvironment: last(levels, "github_environment") ?? workflow?.environment,
        runner: last(levels, "runner") ?? workflow?.runs_on,
        autoplan: last(modified, "autoplan") ?? true,
      },
      ignored: ignored || levels.some((level) => level.ignore) || patterns?.length === 0,
      // A directory's id stands for the directory in the names of its variants, whose states differ.
      stateId: variant.settings?.state_id ?? (entry?.state_id === undefined ? undefined : entry.state_id + suffix),
      patterns: (patterns ?? []).map((pattern) =>
        (patterns === config.when_modified.file_patterns ? anchored(pattern) : pattern).replaceAll(
          "${WORKSPACE}",
          () => workspace,
        ),
      ),
      stepsElsewhere: () => choice.anywhere().flatMap(({ plan, apply }) => [...plan, ...apply]),
      variantList: variant.list,
      dependsOn: last(modified, "depends_on"),
      promoteFrom: promotionOf(dir, variant, entry),
      recipes: possible.map((other) => ({
        engine: engineOf(config, other, isUnit, inputs.engine),
        steps: stepsOf(other),
        hooks: config.hooks,
      })),
      entry: variant.entry,
    };
  };
}

function promotionOf(dir: string, { settings, after }: Variant, entry: Dir | undefined): TagQuery | undefined {
  const written =
    settings?.promote_from ?? (after === undefined || entry?.promote_from === false ? entry?.promote_from : undefined);
  if (written !== undefined) return written === false ? undefined : parseTagQuery(written);
  if (after === undefined) return undefined;
  return { kind: "and", left: { kind: "tag", tag: `dir:${dir}` }, right: { kind: "tag", tag: `env:${after}` } };
}

/** Every step that could run for a stack. */
export const allSteps = ({ recipes }: Declaration): Step[] =>
  recipes.flatMap(({ steps, hooks }) => [
    ...steps.plan,
    ...steps.apply,
    ...Object.values(hooks).flatMap(({ pre, post }) => [...pre, ...post]),
  ]);

/** The innermost level that sets a key wins. An empty `depends_on` is set, though undefined. */
const last = <T extends object, K extends keyof T>(levels: T[], key: K): T[K] | undefined =>
  levels.findLast((level) => key in level)?.[key];

/**
 * As in Stategraph, a top-level pattern that starts with a wildcard means the stack's own directory. An exclusion for
 * any depth keeps its meaning, since files count at any depth.
 */
const anchored = (pattern: string): string =>
  pattern.startsWith("!**/") ? pattern : pattern.replace(/^(!?)(?:\*\*\/|(?=\*))/, "$1$${DIR}/");
