import type { Engine } from "../../adapters/engine/engine.js";
import type { Step } from "../../domain/config/steps.js";
import type { Failure } from "../../domain/plan/results.js";
import type { StackAtCommit } from "../../domain/stacks/at-commit.js";
import type { Ports } from "../ports.js";
import { withHooks } from "./hooks.js";
import { StackSession, type SessionPorts } from "./stack-session.js";

/** The steps up to the last `init` before the plan or the apply only prepare. Any later one might write to the state. */
export function splitAtInit(steps: Step[], phase: "plan" | "apply"): [prepare: Step[], rest: Step[]] {
  const main = steps.findIndex(({ type }) => type === phase);
  const end = steps.findLastIndex(({ type }, index) => type === "init" && index < main) + 1 || main;
  return [steps.slice(0, end), steps.slice(end)];
}

/**
 * Runs a stack's engine outside the pipeline: checks the tree out, runs the phase's `pre` hooks and its steps up to
 * `init`, and then `work`. Only the `apply` phase creates a missing workspace. Returns the first failure.
 */
export async function withInitialised(
  s: SessionPorts & Ports<"cancel" | "scrubber">,
  { stack, tree }: Pick<StackAtCommit, "stack" | "tree">,
  { phase, title }: { phase: "plan" | "apply"; title: string },
  work: (engine: Engine, session: StackSession) => Promise<void>,
): Promise<Failure | undefined> {
  const { failure } = await withHooks(s, [{ stack, tree }], { phase }, async (hooks) => {
    const session = await StackSession.open(s, { stack, tree }, phase, hooks);
    const [prepare] = splitAtInit(stack.steps[phase], phase);
    await session.steps.run(prepare, { init: session.init });
    await session.steps.attempt(async () => work(await session.engine(), session));
    session.flush(title);
    const { failure } = session.steps;
    return { failure, failed: failure !== undefined, aside: true };
  });
  return failure;
}
