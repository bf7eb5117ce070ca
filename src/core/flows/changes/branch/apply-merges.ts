import type { ApplyResult } from "../../../domain/render/apply-report.js";
import { refused, type Outcome } from "../../../domain/rules/outcome.js";
import { quote } from "../../../domain/text/prose.js";
import { applyCleared } from "../../pipeline/apply.js";
import { mergeReviewer } from "../../pipeline/merge-review.js";
import { observeAndPlan, replanOf } from "../../pipeline/plan.js";
import { reportOutstanding, sumUp } from "../../pipeline/report.js";
import type { Services } from "../../ports.js";
import { rollBackFailed } from "../rollback/rollback.js";
import { withLease } from "./lease.js";
import { nextRange, resolveBranch, type Push } from "./resolve.js";

/** Applies a branch's merges in the order in which they were made. */
export async function deliver(s: Services, branch: string, push?: Push): Promise<Outcome> {
  const tip = await s.workspace.tipOf(branch);
  if (tip === undefined) return { result: "ignored", summary: `There is no branch ${quote(branch)}.` };

  return withLease(s, branch, push?.before ?? (await s.workspace.parentOf(tip)), async () => {
    const results: ApplyResult[] = [];
    for (;;) {
      const range = await nextRange(s, branch, push);
      const change = await resolveBranch(s, range);
      const planned = await observeAndPlan(s, change, "take", replanOf(s, { flags: "kept" }));
      if (planned.kind === "refused") return refused(planned.refusal);
      const progress = await applyCleared(s, { change, reviewer: (pull) => mergeReviewer(s, change, pull) });
      await reportOutstanding(s, change, progress);
      await rollBackFailed(s, change.holder, progress.results);
      results.push(...progress.results);
      if (s.cancel.aborted || (range.last && !(await hasMoved(s, branch, range.to))))
        return sumUp(s, change.holder, results, change);
    }
  });
}

async function hasMoved({ workspace }: Services, branch: string, at: string): Promise<boolean> {
  const tip = await workspace.fetchTip(branch);
  return tip !== undefined && !(await workspace.contains(at, tip));
}
