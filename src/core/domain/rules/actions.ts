import type { CommandName } from "./commands.js";

/** The root action does the work of all the others but `drift-check`, in one step. */
export type Action =
  "root" | "discover" | "lock-acquire" | "plan" | "report" | "apply-saved-plan" | "lock-release" | "drift-check";

/** The single-step action that carries a command out. `plan` begins in `lock-acquire`, where there is one. */
export function actionFor(command: CommandName, onPull: boolean): Action {
  switch (command) {
    // Away from a pull request, a new plan may be applied at once.
    case "plan":
    case "destroy":
      return onPull ? "plan" : "apply-saved-plan";
    case "abandon":
      return onPull ? "lock-acquire" : "apply-saved-plan";
    case "apply":
    case "rollback":
    case "sandbox":
    case "unlock-state":
      return "apply-saved-plan";
    case "unlock":
    case "sweep":
    case "doctor":
      return "lock-release";
    default:
      return "lock-acquire";
  }
}
