// Which dependencies of a Terragrunt unit give mock outputs in the place of real ones.
import { dirname, resolve } from "node:path/posix";
import * as z from "zod";
import { childOf, childrenOf, isMap, type Value } from "../plan/values.js";

/** A `dependency` block as `terragrunt render` gives it. */
export const Dependency = z.object({
  config_path: z.string(),
  enabled: z.boolean().nullish(),
  skip: z.boolean().nullish(),
  mock_outputs: z.custom<Value>().default(null),
  mock_outputs_merge_strategy_with_state: z.string().nullish(),
  mock_outputs_merge_with_state: z.boolean().nullish(),
});
export type Dependency = z.infer<typeof Dependency>;

/** A dependency that is switched off, or whose outputs are skipped, is meant to have no real ones. */
export const mayBeMocked = ({ mock_outputs, enabled, skip }: Dependency): boolean =>
  childrenOf(mock_outputs).length > 0 && enabled !== false && skip !== true;

export function isMocked(dependency: Dependency, real: Value): boolean {
  if (childrenOf(real).length === 0) return true;
  const { mock_outputs_merge_strategy_with_state: strategy, mock_outputs_merge_with_state: merges } = dependency;
  const merging = strategy ?? (merges ? "shallow" : "no_merge");
  return merging !== "no_merge" && fillsGap(dependency.mock_outputs, real, merging !== "shallow");
}

function fillsGap(mock: Value, real: Value, deep: boolean): boolean {
  if (!isMap(mock) || !isMap(real)) return false;
  return Object.keys(mock).some(
    (key) => !Object.hasOwn(real, key) || (deep && fillsGap(childOf(mock, key), childOf(real, key), deep)),
  );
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

function blocksIn(value: Value): Dependency[] {
  const block = childOf(value, "config_path") === null ? undefined : Dependency.safeParse(value).data;
  return block ? [block] : childrenOf(value).flatMap(([, child]) => blocksIn(child));
}
