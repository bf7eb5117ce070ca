import type { Stack } from "../stacks/stack.js";
import { names, quote } from "../text/quoting.js";
import { UserError } from "../user-error.js";

type Unit = Pick<Stack, "name" | "dir" | "workspace" | "readsOutputsOf" | "sandbox">;

/**
 * The workspace in which Terragrunt reads a unit's dependencies. Terragrunt uses one workspace for all of them: the
 * unit's own, unless they have only the default workspace. A sandbox reads the real dependencies.
 */
export function dependencyWorkspace(unit: Unit, workspace: string, stacks: readonly Unit[]): string {
  if (unit.sandbox || workspace === "default") return "default";
  const hasOnlyDefault = (dir: string) => {
    const own = stacks.filter((stack) => stack.dir === dir);
    return own.length > 0 && own.every((stack) => stack.workspace === "default");
  };
  // A step that chooses the workspace does what `TF_WORKSPACE` does by hand.
  const shared = workspace === unit.workspace ? unit.readsOutputsOf.filter(hasOnlyDefault) : [];
  if (shared.length === 0) return workspace;
  if (shared.length === unit.readsOutputsOf.length) return "default";
  throw new UserError(
    `${quote(unit.name)} needs ${names(shared)} in the default workspace and its other dependencies in ${quote(workspace)}, and Terragrunt reads all of them in one.`,
    `Give ${names(shared)} the workspace ${quote(workspace)} too, or read its outputs with \`terraform_remote_state\`.`,
  );
}
