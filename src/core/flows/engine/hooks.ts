import { pullBehind, type Holder } from "../../domain/ledger/holder.js";
import type { StackAtCommit } from "../../domain/stacks/at-commit.js";
import { explainMissing } from "../../domain/stacks/checkout.js";
import type { Ports } from "../ports.js";
import { Steps } from "./steps.js";

type Placed = Pick<StackAtCommit, "stack" | "tree">;

/**
 * Checks the stacks' tree out, and runs `work` between its hooks. Every stack gets the variables that `pre` hooks set, and fails
 * if those hooks fail. `work` says whether it succeeded, for the `post` hooks' `run_on`. After work that is `aside`
 * from planning and applying, the hooks that would announce a success do not run.
 */
export function withHooks<T extends { failed: boolean; aside?: boolean }>(
  s: Ports<"cancel" | "env" | "log" | "rules" | "runner" | "scrubber" | "workspace">,
  stacks: readonly [Placed, ...Placed[]],
  { phase, change }: { phase: "plan" | "apply"; change?: { holder: Holder; head: string } },
  work: (hooks: Steps) => Promise<T>,
): Promise<T & { hooks: Steps }> {
  const { commit, layout } = stacks[0].tree;
  const about = {
    PLANLOCK_STACKS: JSON.stringify(stacks.map(({ stack }) => stack.name)),
    PLANLOCK_PULL_REQUEST: String((change && pullBehind(change.holder)) ?? ""),
    // A pull request is planned from a merge that only this job has.
    PLANLOCK_COMMIT: change?.head ?? commit,
  };
  const { all, [phase]: own } = layout.config.hooks;
  return s.workspace.at(commit, async (missing) => {
    s.log.section("Missing from the checkout", missing.map((each) => explainMissing(each).cause).join("\n"));
    const hooks = Steps.atRoot(s, about);
    await hooks.run([...all.pre, ...own.pre]);
    const outcome = await work(hooks);
    const post = [...own.post, ...all.post].filter(
      (step) => !outcome.aside || (step.type === "run" && step.run_on !== "success"),
    );
    await hooks.run(post, {}, outcome.failed);
    s.log.section("Hooks", hooks.shell.takeTranscript());
    return { ...outcome, hooks };
  });
}
