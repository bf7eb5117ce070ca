import { readFile } from "node:fs/promises";
import { destinationOf } from "../../adapters/plan-source/destination.js";
import { isZip } from "../../adapters/plan-source/snapshot.js";
import type { Environment } from "../../adapters/process.js";
import type { StackSession } from "../engine/stack-session.js";

/**
 * Sends the backup and the apply to the workspace that the plan was made in, which a step or a Terragrunt hook may have
 * chosen. A sandbox whose plan is for another workspace is refused instead. An encrypted plan does not reveal its
 * workspace.
 */
export async function enterPlannedWorkspace(session: StackSession, env: Environment = {}): Promise<void> {
  const plan = await readFile(session.planFile);
  if (session.stack.sandbox || !isZip(plan)) return;
  const { workspace } = destinationOf(plan);
  const { commands } = await session.engine();
  if (workspace !== (await commands.currentWorkspace(env))) commands.workspace = workspace;
}
