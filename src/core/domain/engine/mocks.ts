// Which dependencies of a Terragrunt unit give mock outputs in the place of real ones.
import { dirname, resolve } from "node:path/posix";
import * as z from "zod";
import { childOf, childrenOf, isMap, type Value } from "../plan/json/values.js";

/** A `dependency` block as `terragrunt render` gives it. */
export const Dependency = z.object({
  config_path: z.string(),
  enabled: z.boolean().nullish(),
  skip: z.boolean().nullish(),
  mock_outputs: z.custom<Value>().default(null),
  mock_outputs_allowed_terraform_commands: z.array(z.string()).nullish(),
  mock_outputs_merge_strategy_with_state: z.string().nullish(),
  mock_outputs_merge_with_state: z.boolean().nullish(),
});
export type Dependency = z.infer<typeof Dependency>;

/** A dependency whose mock outputs stand in for real ones. */
export interface Mocked {
  dir: string;
  /** The outputs that the dependency lacks, if it has any real ones. */
  lacks?: string[];
}

/** A dependency that is switched off, or whose outputs are skipped, is meant to have no real ones. */
export function mayBeMocked({ mock_outputs, enabled, skip, ...block }: Dependency): boolean {
  const commands = block.mock_outputs_allowed_terraform_commands ?? [];
  const inPlans = commands.length === 0 || commands.includes("plan");
  return childrenOf(mock_outputs).length > 0 && inPlans && enabled !== false && skip !== true;
}

/** Undefined where every output is real. */
export function mockingOf(dependency: Dependency, real: Value): Omit<Mocked, "dir"> | undefined {
  if (childrenOf(real).length === 0) return {};
  const { mock_outputs_merge_strategy_with_state: strategy, mock_outputs_merge_with_state: merges } = dependency;
  const merging = strategy ?? (merges ? "shallow" : "no_merge");
  const lacks = merging === "no_merge" ? [] : gapsIn(real, dependency.mock_outputs, merging !== "shallow");
  return lacks.length > 0 ? { lacks } : undefined;
}

function gapsIn(real: Value, mock: Value, deep: boolean): string[] {
  if (!isMap(mock) || !isMap(real)) return [];
  return Object.keys(mock).flatMap((key) => {
    if (!Object.hasOwn(real, key)) return key;
    return deep ? gapsIn(childOf(real, key), childOf(mock, key), deep).map((below) => `${key}.${below}`) : [];
  });
}

/**
 * The absolute directories that Terragrunt warned of. A file that the unit reads with `read_terragrunt_config` may have
 * dependencies too, and only this warning tells of those.
 */
export function warnedOf(log: string, rendered: Value): string[] {
  const harmless = blocksIn(rendered).filter((block) => !mayBeMocked(block));
  return [...log.matchAll(/Config (.+?) is a dependency of (.+?) that .*mock outputs provided/g)].flatMap(
    ([, file = "", reader = ""]) =>
      harmless.some(({ config_path }) => [file, dirname(file)].includes(resolve(dirname(reader), config_path)))
        ? []
        : dirname(file),
  );
}

/** The `dependency` blocks at any depth of a rendered configuration. */
export function blocksIn(value: Value): Dependency[] {
  const block = childOf(value, "config_path") === null ? undefined : Dependency.safeParse(value).data;
  return block ? [block] : childrenOf(value).flatMap(([, child]) => blocksIn(child));
}
