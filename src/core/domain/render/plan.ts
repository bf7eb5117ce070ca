import type { PlanSummary } from "../plan/summary.js";
import { code } from "../text/markdown.js";
import { prose } from "../text/prose.js";
import { describeCounts, riskOf } from "./plan-counts.js";
import { isDanger, renderDangers } from "./plan-dangers.js";
import { circumstancesOf, describeCheck, fateOf, subjectOf } from "./plan-sentences.js";

export { describeCounts, renderDangers, riskOf };
export { renderDiffs, type StackReport } from "./plan-diffs.js";

/** One plan in full, without diffs: the verdict, what cannot be undone, then everything else. */
export function renderSummary(summary: PlanSummary): string {
  const others = summary.changes
    .filter((change) => !isDanger(change) && change.action !== "unknown")
    .map((change) => `- ${subjectOf(change)} ${fateOf(change, "future")}${circumstancesOf(change, "future")}.`);

  const sections = [
    `### ${verdict(summary)}`,
    summary.errored && "The engine stopped at an error, so this plan is incomplete and cannot be applied.",
    summary.unsupported.map((problem) => `- Unsupported: ${code(problem)}`).join("\n"),
    renderDangers([{ report: { summary } }], Infinity),
    others.join("\n"),
    summary.failedChecks?.map((check) => `- ${prose(describeCheck(check))}`).join("\n"),
  ];
  return sections.filter(Boolean).join("\n\n");
}

function verdict({ errored, unsupported, hasChanges, counts }: PlanSummary): string {
  if (errored) return "The plan failed";
  if (unsupported.length > 0) return "The plan has changes that planlock cannot review";
  if (!hasChanges) return "No changes";
  return `Plan: ${riskOf(counts) > 0 ? describeCounts(counts) : "data sources to read"}`;
}
