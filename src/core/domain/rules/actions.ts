// The actions that a workflow can name, and how they share an operation.

/** The root action does the work of all the others but `drift-check`, in one step. */
export type Action =
  "root" | "discover" | "lock-acquire" | "plan" | "report" | "apply-saved-plan" | "lock-release" | "drift-check";

/** `plan-only` is `actions/plan` with `publish: false`. */
export type Step = Action | "plan-only";

/**
 * What one step of a workflow does about an operation:
 * - `run`: carries it out.
 * - `matrix`: outputs the jobs that will carry it out.
 * - `lock`: takes the pull request's locks, before another step plans.
 * - `release`: cleans up after the step that planned or applied.
 */
export type Part = "run" | "matrix" | "lock" | "release" | "none";

/** `owner` is the action that carries out the operation. */
export function partOf(step: Step, owner: Action, { onPull, split }: { onPull: boolean; split: boolean }): Part {
  if (step === owner || (step === "root" && owner !== "drift-check")) return "run";
  if (owner !== "plan" && owner !== "apply-saved-plan") return "none";
  if (step === "lock-acquire" && split) return "matrix";
  if (step === "lock-acquire" && owner === "plan" && onPull) return "lock";
  return step === "lock-release" && onPull ? "release" : "none";
}
