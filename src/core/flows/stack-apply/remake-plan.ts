// A plan file holds its backend's settings and credentials, and can be applied only with those. Where they will not do,
// the plan is made again on this job's backend, and is applied only if its fingerprint is the reviewed one.
import { existsSync } from "node:fs";
import type { Backend } from "../../adapters/engine/backend.js";
import { withPlanned, type ApplyVariables, type Shown } from "../../adapters/engine/engine.js";
import type { Environment } from "../../adapters/process.js";
import { ProgramFailed } from "../../adapters/programs/shell.js";
import { comment, inOrder } from "../../domain/advice.js";
import { expandIfSet } from "../../domain/config/expand.js";
import { digestOf } from "../../domain/digest.js";
import { PLAN_AGAIN, type Manifest } from "../../domain/plan/manifest.js";
import { quote } from "../../domain/text/quoting.js";
import { learnFromPlan } from "../engine/learn-secrets.js";
import { assertPlannedInSandbox } from "../engine/sandbox-session.js";
import type { StackSession } from "../engine/stack-session.js";
import { assertRanHere } from "../stack-plan/whole-plan.js";

const REASONS = {
  stateless: { cause: "it had no state at its plan", remedy: PLAN_AGAIN },
  settings: {
    cause: "this job gives its backend other settings than the plan's did",
    remedy: inOrder("Give the backend's sign-in in environment variables, which no plan holds.", comment("plan")),
  },
};
export type Reason = (typeof REASONS)[keyof typeof REASONS];

export function whyRemake({ making }: Pick<Manifest, "making">, backend: Backend | undefined): Reason | undefined {
  if (!making) return undefined;
  if (making.stateless) return REASONS.stateless;
  return making.backendSettings === digestOf(backend?.config ?? {}) ? undefined : REASONS.settings;
}

/** Replaces the session's plan file. */
export async function remakePlan(
  session: StackSession,
  { making }: Pick<Manifest, "making">,
  variables: ApplyVariables,
  why: Reason,
): Promise<Shown> {
  const { planFile, stack } = session;
  const engine = await session.engine();
  const env = envOfApplyStep(session);
  const { code, stdout, stderr } = await engine.plan(planFile, {
    args: withPlanned(making?.args ?? [], variables),
    env,
  });
  await assertRanHere(planFile, stdout.toString() + stderr);
  const shown = existsSync(planFile) ? await engine.show(planFile, {}) : undefined;
  if (shown) await learnFromPlan(session, shown.plan, env);
  if (code !== 0 || !shown || shown.plan.errored)
    throw new ProgramFailed(
      `${quote(stack.name)} was planned again because ${why.cause}, and that plan failed.`,
      stderr,
      why.remedy,
    );
  await assertPlannedInSandbox(session);
  return shown;
}

/** The `apply` step's `env`, which may hold the providers' credentials. */
export function envOfApplyStep({ stack, shell }: StackSession): Environment {
  const given = stack.steps.apply.flatMap((step) => (step.type === "apply" ? Object.entries(step.env) : []));
  const env = Object.fromEntries(
    given.map(([name, value]) => [name, expandIfSet(value, shell.env) ?? shell.env[name]]),
  );
  shell.keepSecretsOf(env);
  return env;
}
