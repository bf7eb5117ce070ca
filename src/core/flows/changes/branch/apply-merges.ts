import type { ApplyResult } from "../../../domain/render/apply-report.js";
import { ignored, isRefused, type Outcome } from "../../../domain/rules/outcome.js";
import { quote } from "../../../domain/text/quoting.js";
import type { Applied } from "../../pipeline/apply-layers.js";
import { runPipeline } from "../../pipeline/pipeline.js";
import { replanOf } from "../../pipeline/plan.js";
import { reportOutstanding, resultOfMerges } from "../../pipeline/report.js";
import type { ResolvedChange } from "../../pipeline/resolved.js";
import type { PipelinePorts, Ports } from "../../ports.js";
import { rollBackFailed } from "../rollback/rollback.js";
import { withLease } from "./lease.js";
import { releaseLeftovers } from "./modes.js";
import { isBranchCurrent, nextRange, resolveBranch, type Push } from "./resolve.js";

/** Applies a branch's merges in the order in which they were made. */
export async function applyMerges(
  s: PipelinePorts & Ports<"authoring">,
  branch: string,
  push?: Push,
): Promise<Outcome> {
  const tip = await s.workspace.tipOf(branch);
  if (tip === undefined) return ignored(`There is no branch ${quote(branch)}.`);

  return withLease(s, branch, push?.before ?? (await s.workspace.parentOf(tip)), () => applyUpToTip(s, branch, push));
}

/** For the job that has the branch's lease. */
export async function applyUpToTip(
  s: PipelinePorts & Ports<"authoring">,
  branch: string,
  push?: Push,
): Promise<Outcome> {
  const results: ApplyResult[] = [];
  for (;;) {
    const range = await nextRange(s, branch, push);
    const change = await resolveBranch(s, range);
    const applied = await runPipeline(s, {
      change,
      plan: { locking: "take", replan: replanOf(s, { options: "kept" }) },
      apply: { rule: { kind: "source-pull-requests" }, isCurrent: () => isBranchCurrent(s, change, range.tip) },
      report: async (applied) => {
        // A push that overtook the plans leaves nothing outstanding yet: the next round plans its code.
        const stoppedEarly = applied.results.length === 0 && applied.refusals.some(({ kind }) => kind === "moved");
        if (!stoppedEarly || !(await hasMoved(s, branch, range.tip))) await reportMerges(s, change, applied);
        return applied;
      },
    });
    if (isRefused(applied)) return applied;
    results.push(...applied.results);
    if (s.cancel.aborted || (range.to === range.tip && !(await hasMoved(s, branch, range.to))))
      return resultOfMerges(s, change, results);
  }
}

/** After any apply of a branch's merges, whether a push or a comment started it. */
export async function reportMerges(
  s: PipelinePorts & Ports<"authoring">,
  change: ResolvedChange,
  applied: Applied,
): Promise<void> {
  await reportOutstanding(s, change, applied);
  await rollBackFailed(s, change.holder, applied.results);
  await releaseLeftovers(s, change.baseRef);
}

async function hasMoved({ workspace }: Ports<"workspace">, branch: string, at: string): Promise<boolean> {
  const tip = await workspace.fetchTip(branch);
  return tip !== undefined && !(await workspace.contains(at, tip));
}
