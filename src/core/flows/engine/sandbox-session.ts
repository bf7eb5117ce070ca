import { readFile } from "node:fs/promises";
import { destinationOf } from "../../adapters/plan-source/destination.js";
import { isZip } from "../../adapters/plan-source/snapshot.js";
import type { Environment } from "../../adapters/process.js";
import { shownOutputs } from "../../domain/plan/outputs.js";
import type { ApplyResult } from "../../domain/render/apply-report.js";
import type { Stack } from "../../domain/stacks/stack.js";
import { quote } from "../../domain/text/quoting.js";
import { UserError } from "../../domain/user-error.js";
import type { StackSession } from "./stack-session.js";

/** A step or a variable may have chosen another workspace, and a sandbox is applied and destroyed unreviewed. */
export async function assertInSandbox(session: StackSession, env: Environment): Promise<void> {
  if (session.stack.sandbox) assertOwn(session.stack, await (await session.engine()).commands.currentWorkspace(env));
}

/** Terragrunt can choose a workspace for one command alone, which only the plan file shows. */
export async function assertPlannedInSandbox({ stack, planFile }: StackSession): Promise<void> {
  if (!stack.sandbox) return;
  const plan = await readFile(planFile);
  if (isZip(plan)) return assertOwn(stack, destinationOf(plan).workspace);
  if (!stack.engine.terragrunt) return;
  throw new UserError(
    "A Terragrunt unit's encrypted plan does not show which workspace it is for.",
    "Leave plan encryption off for sandboxes: planlock seals their plans.",
  );
}

function assertOwn({ workspace }: Stack, found: string): void {
  if (found === workspace) return;
  throw new UserError(
    `The sandbox belongs in the workspace ${quote(workspace)}, and its steps selected ${quote(found)}.`,
    "Remove `TF_WORKSPACE` and `workspace select` from the steps of stacks that may be sandboxed.",
  );
}

/** After a sandbox's apply: reads its outputs, or removes the workspace that it has left empty. */
export async function afterSandbox(session: StackSession): Promise<ApplyResult["outputs"]> {
  const { stack, shell } = session;
  const engine = await session.engine();
  if (stack.sandbox === "down") await engine.deleteWorkspace(stack.workspace);
  if (stack.sandbox !== "up" || shell.addressesOnly || shell.scrubber.lacksSecrets) return undefined;
  return shownOutputs(await engine.ask("output", ["-json"]).catch(() => ""), shell.scrubber);
}
