import type { Opening } from "../../domain/ledger/openings.js";
import { versionOfState } from "../../domain/plan/state-version.js";
import { backendIdentity, filledFrom } from "../../domain/stacks/backend.js";
import type { StackSession } from "./stack-session.js";

/**
 * Says which state the session's `init` opened. The state is read only `withLineage`, or if nothing else can tell.
 * Undefined while the stack is under an earlier release's key, which may stand for several states.
 */
export async function openingOf(session: StackSession, withLineage = false): Promise<Opening | undefined> {
  const { route, lockKey: key, plainKey } = session.stack;
  if (key === plainKey) return undefined;
  const where = await session.stateLocation();
  const identity = where.identity ?? (await identityInJob(session));
  const engine = await session.engine();
  const state = withLineage || identity === undefined ? versionOfState(await engine.pullState()) : undefined;
  // Some engines print a new lineage each time for a state that was never written.
  const lineage = state?.lineage && state.serial > 0 ? state.lineage : undefined;
  return { route, key, identity, plain: where.backend, lineage };
}

/** The identity of a state whose address is in a variable, unless a step or Terragrunt may give that another value. */
async function identityInJob(session: StackSession): Promise<string | undefined> {
  const { stack, shell, workspace } = session;
  const backend = await (await session.engine()).backend();
  if (!backend || stack.engine.terragrunt) return undefined;
  const ofSteps = stack.steps.plan.flatMap((step) => Object.keys("env" in step ? step.env : {}));
  const env = Object.fromEntries(Object.entries(shell.env).filter(([name]) => !ofSteps.includes(name)));
  return backendIdentity(backend.type, filledFrom(env, backend.type, backend.config), workspace, stack.backendEnv);
}
