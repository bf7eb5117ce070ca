// The commit that gives rolled-back stacks the code that they now run.
import { inputsByKey } from "../../../domain/ledger/affected-stacks.js";
import { CONFIG_PATHS } from "../../../domain/config/parse.js";
import { ABSENT } from "../../../domain/ledger/state.js";
import type { StackAtCommit } from "../../../domain/stacks/at-commit.js";
import type { Layout } from "../../../domain/stacks/stack.js";
import { UserError } from "../../../domain/user-error.js";
import type { LayoutPorts, Ports } from "../../ports.js";
import { layoutAt, type Refs } from "../../stacks/layouts.js";

interface Revert {
  tip: string;
  /** Each stack with its last good commit. */
  targets: (StackAtCommit & { good: string })[];
  title: string;
}

/** By state, since a stack may have been moved. */
const filesOf = ({ stacks, files }: Layout, key: string): string[] =>
  stacks.flatMap(({ name, lockKey }) => (lockKey === key ? [...(files.get(name) ?? [])] : []));

/** Restores the configuration file only if that is what it takes. There is no commit if no file changes. */
export async function revertingCommit(
  s: LayoutPorts & Ports<"authoring">,
  refs: Refs,
  { tip, targets, title }: Revert,
): Promise<{ commit?: string; hasConfig: boolean }> {
  const now = await layoutAt(s, tip, refs);
  const restoring = (more: readonly string[]) =>
    s.authoring.restoring(
      tip,
      targets.map(({ stack: { lockKey }, tree, good }) => ({
        commit: good,
        paths: [...filesOf(tree.layout, lockKey), ...filesOf(now, lockKey), ...more],
      })),
      title,
    );
  const matchesStates = async (commit = tip) => {
    try {
      const inputsOf = inputsByKey([await layoutAt(s, commit, refs)]);
      return targets.every(({ stack, deleted }) => inputsOf(stack.lockKey).includes(deleted ? ABSENT : stack.inputs));
    } catch (error) {
      if (error instanceof UserError) return false;
      throw error;
    }
  };

  const commit = await restoring([]);
  if (await matchesStates(commit)) return { commit, hasConfig: false };
  const whole = await restoring(CONFIG_PATHS);
  return (await matchesStates(whole)) ? { commit: whole, hasConfig: true } : { commit, hasConfig: false };
}
