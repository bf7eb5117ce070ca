// The `result` output of a run that planned or applied, whatever kind of change it worked on.
import type { ApplyOutcome } from "../ledger/stack-record.js";
import { isPreview } from "../ledger/stack-status.js";
import type { ChangeView } from "../ledger/view.js";
import { verdictOf } from "./gate.js";

/** For a run that leaves its change unfinished. Undefined unless it was cancelled or an apply failed. */
export function failureOf(
  results: { outcome: ApplyOutcome }[],
  cancelled: boolean,
): "interrupted" | "apply-failed" | undefined {
  if (cancelled) return "interrupted";
  return results.some(({ outcome }) => outcome !== "applied") ? "apply-failed" : undefined;
}

/** For a run that planned a pull request. A preview that fails for want of its upstream's outputs is no failure. */
export function planResultOf(view: ChangeView): "plan-failed" | "no-changes" | "waiting" | "planned" {
  const failed = view.stacks.some(
    ({ status, record: { plan } }) => !isPreview(status) && (plan?.outcome === "errored" || status.kind === "denied"),
  );
  if (failed) return "plan-failed";
  const { kind } = verdictOf(view);
  return kind === "settled" ? "no-changes" : kind === "waiting" ? "waiting" : "planned";
}
