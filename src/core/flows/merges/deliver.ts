import type { ApplyResult } from "../../domain/render/apply-report.js";
import { quote } from "../../domain/render/prose.js";
import { refused, type Outcome } from "../../domain/rules/outcome.js";
import { applyCleared } from "../apply/apply-cleared.js";
import { observeAndPlan, replanOf } from "../plan/planning.js";
import { mergeReviewer } from "../review/merge-review.js";
import { rollBackFailed } from "../rollback/rollback.js";
import type { Services } from "../services.js";
import { lookAtBranch, nextStride, type Push } from "./look-at-branch.js";
import { reportOutstanding, sumUp } from "./outstanding.js";
import { inTurn } from "./turns.js";

/** Applies a branch's merges in the order in which they were made. */
export async function deliver(s: Services, branch: string, push?: Push): Promise<Outcome> {
  const tip = await s.workspace.tipOf(branch);
  if (tip === undefined) return { result: "ignored", summary: `There is no branch ${quote(branch)}.` };

  return inTurn(s, branch, push?.before ?? (await s.workspace.parentOf(tip)), async () => {
    const results: ApplyResult[] = [];
    for (;;) {
      const stride = await nextStride(s, branch, push);
      const look = await lookAtBranch(s, stride);
      const planned = await observeAndPlan(s, look, "take", replanOf(s, { flags: "kept" }));
      if (planned.kind === "refused") return refused(planned.refusal);
      const progress = await applyCleared(s, { look, reviewer: (pull) => mergeReviewer(s, look, pull) });
      await reportOutstanding(s, look, progress);
      await rollBackFailed(s, look.holder, progress.results);
      results.push(...progress.results);
      if (s.cancel.aborted || (stride.last && !(await hasMoved(s, branch, stride.to))))
        return sumUp(s, look.holder, results, look);
    }
  });
}

async function hasMoved({ workspace }: Services, branch: string, at: string): Promise<boolean> {
  const tip = await workspace.fetchTip(branch);
  return tip !== undefined && !(await workspace.contains(at, tip));
}
