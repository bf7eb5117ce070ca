// The one way in which any kind of change is planned and applied. Each kind resolves its own change, and passes options
// for the other stages.
import type { StackRecord } from "../../domain/ledger/stack-record.js";
import type { Command } from "../../domain/rules/commands.js";
import { isRefused, refused, type Refused } from "../../domain/rules/outcome.js";
import type { PipelinePorts } from "../ports.js";
import { applyChange } from "./apply.js";
import type { Applied, ApplyOptions } from "./apply-layers.js";
import { approveById } from "./approve.js";
import { planChange, type PlanOptions } from "./plan.js";
import type { ResolvedChange } from "./resolved.js";

export interface Work<Result> {
  change: ResolvedChange;
  /** Absent where the kind has recorded and planned the change already. */
  plan?: PlanOptions;
  /** An `apply PLAN_ID` command, which approves the plans that it names. */
  approvedBy?: { actor: string; command: Command };
  /** Absent where the change is only planned. */
  apply?: ApplyOptions;
  /** Tells people the result. `planned` are the change's stacks as they stood before any apply. */
  report: (applied: Applied, planned: StackRecord[]) => Promise<Result>;
}

export async function runPipeline<Result>(s: PipelinePorts, work: Work<Result>): Promise<Result | Refused> {
  const { change, plan, approvedBy, apply, report } = work;

  const recorded = plan && (await planChange(s, change, plan));
  if (recorded?.kind === "refused") return refused(recorded.refusal);
  const planned = (await s.ledger.current()).changes[change.holder]?.stacks ?? [];
  if (!apply) return report({ results: [], refusals: [] }, planned);

  const rule = approvedBy ? await approveById(s, change, apply.rule, approvedBy) : apply.rule;
  if (isRefused(rule)) return rule;
  return report(await applyChange(s, change, { ...apply, rule }), planned);
}
