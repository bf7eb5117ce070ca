import type { Environment } from "../adapters/process.js";
import { shownOutputs } from "../domain/plan/outputs.js";
import type { ApplyResult } from "../domain/render/apply-report.js";
import { quote } from "../domain/render/prose.js";
import { UserError } from "../domain/user-error.js";
import type { StackSession } from "./stack-session.js";

/** A step or a variable may have chosen another workspace, and a sandbox is applied and destroyed unreviewed. */
export async function assertInSandbox(session: StackSession, env: Environment): Promise<void> {
  const { sandbox, workspace } = session.stack;
  if (!sandbox) return;
  const found = (await (await session.engine()).ask(["workspace", "show"], env)).trim();
  if (found === workspace) return;
  throw new UserError(
    `The sandbox belongs in the workspace ${quote(workspace)}, and its steps selected ${quote(found)}.`,
    "Remove `TF_WORKSPACE` and `workspace select` from the steps of stacks that may be sandboxed.",
  );
}

/** After its apply: reads a sandbox's outputs, or removes the workspace that it has left empty. */
export async function afterSandbox(session: StackSession): Promise<ApplyResult["outputs"]> {
  const { stack, shell } = session;
  const engine = await session.engine();
  if (stack.sandbox === "down") {
    // The engine refuses to delete a workspace that has objects, and an empty one that stays does no harm.
    await engine.check(["workspace", "select", "-no-color", "default"]);
    await engine.check(["workspace", "delete", "-no-color", stack.workspace]);
  }
  if (stack.sandbox !== "up" || shell.discreet) return undefined;
  return shownOutputs(await engine.ask(["output", "-json"], {}).catch(() => ""), shell.scrubber);
}
