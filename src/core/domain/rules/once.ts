import { isOverride } from "./access.js";
import { WAKER } from "./request.js";
import type { Operation } from "./router.js";

/**
 * Whether a command is itself an approval or an override. Such a command is for things as they stood when it was given,
 * so only the first attempt of one run may carry it out.
 */
export function countsOnce(operation: Operation): boolean {
  const command = "command" in operation ? operation.command : undefined;
  if (!command) return false;
  switch (operation.kind) {
    case "freeze":
    case "rollback":
    case "apply-rollback":
    case "branch-command":
      return true;
    case "drift-command":
      return command.name === "apply";
    case "sandbox":
    case "run":
    case "run-command":
      return operation.request.actor !== WAKER;
    // There is no ledger to note it in, and there is nothing to rebuild a second time.
    case "rebuild":
      return false;
    default:
      return isOverride(command);
  }
}
