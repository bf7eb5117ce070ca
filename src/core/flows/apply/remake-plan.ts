// A plan file holds its backend, with the sign-in, and applies nowhere else. Where that backend will not do, the plan
// is made again on this job's, and is applied only if its fingerprint is the reviewed one.
import { existsSync } from "node:fs";
import type { Backend } from "../../adapters/engine/backend.js";
import { withPlanned, type ApplyVariables, type Shown } from "../../adapters/engine/engine.js";
import { ProgramFailed } from "../../adapters/engine/shell.js";
import { digestOf } from "../../domain/digest.js";
import type { Manifest } from "../../domain/plan/manifest.js";
import { secretsIn } from "../../domain/plan/secrets.js";
import { quote } from "../../domain/render/prose.js";
import { assertPlannedInSandbox } from "../engine/sandbox-session.js";
import type { StackSession } from "../engine/stack-session.js";
import { assertRanHere } from "../plan/whole-plan.js";

export function whyRemake({ making }: Pick<Manifest, "making">, backend: Backend | undefined): string | undefined {
  if (!making) return undefined;
  if (making.stateless) return "it had no state at its plan";
  return making.backendSettings === digestOf(backend?.config ?? {})
    ? undefined
    : "this job gives its backend other settings than the plan's did";
}

/** Replaces the session's plan file. */
export async function remakePlan(
  session: StackSession,
  { making }: Pick<Manifest, "making">,
  variables: ApplyVariables,
  why: string,
): Promise<Shown> {
  const { planFile, stack, shell } = session;
  const engine = await session.engine();
  const { code, stdout, stderr } = await engine.plan(planFile, {
    args: withPlanned(making?.args ?? [], variables),
    env: {},
  });
  await assertRanHere(planFile, stdout.toString() + stderr);
  const shown = existsSync(planFile) ? await engine.show(planFile, {}) : undefined;
  if (shown) shell.keepSecret(secretsIn(shown.plan));
  if (code !== 0 || !shown || shown.plan.errored)
    throw new ProgramFailed(`${quote(stack.name)} was planned again because ${why}, and that plan failed.`, stderr);
  await assertPlannedInSandbox(session);
  return shown;
}
