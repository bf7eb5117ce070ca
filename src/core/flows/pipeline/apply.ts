// The apply stage: which of a change's stacks are applied.
import { holdsFor, passesWindows, pauseOn } from "../../domain/ledger/pauses.js";
import type { Refusal } from "../../domain/ledger/refusal.js";
import { statusesOf } from "../../domain/ledger/stack-status.js";
import type { ApplyResult } from "../../domain/render/apply-report.js";
import { exceptionOf } from "../../domain/rules/approval-rule.js";
import { mergeRefusals } from "../../domain/rules/refusal.js";
import type { ApplyPorts, Ports, ReviewPorts } from "../ports.js";
import { applyLayers, type Applied, type ApplyOptions } from "./apply-layers.js";
import { reviewerFor } from "./approve.js";
import { ownStacks, type ResolvedChange } from "./resolved.js";

export async function applyChange(s: ApplyPorts, change: ResolvedChange, options: ApplyOptions): Promise<Applied> {
  return options.stacks ? applyLayers(s, change, options, options.stacks) : applyApproved(s, change, options);
}

/** Applies every stack whose plan is approved, and says why the others were not applied. */
async function applyApproved(s: ApplyPorts, change: ResolvedChange, options: ApplyOptions): Promise<Applied> {
  const results: ApplyResult[] = [];
  const stopped: Refusal[] = [];
  const tried = new Set<string>();
  const hasProblem = (refusals: Refusal[]) =>
    stopped.length + refusals.length > 0 || results.some(({ failure }) => failure);

  let due = await partitionByApproval(s, change, options, tried);
  while (due.approved.length > 0 && !s.cancel.aborted && !(options.stopAtFirstProblem && hasProblem(due.refusals))) {
    const applied = await applyLayers(s, change, options, due.approved);
    results.push(...applied.results);
    stopped.push(...applied.refusals.filter(({ kind }) => kind !== "nothing-to-apply"));
    for (const name of applied.results.length > 0 ? applied.results.map(({ stack }) => stack) : due.approved)
      tried.add(name);
    due = await partitionByApproval(s, change, options, tried);
  }
  return { results, refusals: mergeRefusals([...stopped, ...due.refusals]) };
}

/** Divides this job's plans that have not been tried into those that may be applied now, and the refusals of the rest. */
async function partitionByApproval(
  s: ReviewPorts & Ports<"jobScope" | "notes" | "now">,
  change: ResolvedChange,
  options: ApplyOptions,
  tried: Set<string>,
): Promise<{ approved: string[]; refusals: Refusal[] }> {
  const ledger = await s.ledger.current();
  const stored = ledger.changes[change.holder];
  const own = ownStacks(s, change).filter((name) => !tried.has(name));
  const kinds = ["ready", "stale", ...(options.rule.kind === "break-glass" ? ["denied"] : [])];
  const due = statusesOf(ledger, change.holder, s.now()).filter(
    ({ record, status }) =>
      own.includes(record.name) && record.plan?.outcome === "changes" && kinds.includes(status.kind),
  );
  if (!stored || due.length === 0) return { approved: [], refusals: [] };

  const reviewOf = await reviewerFor(s, change, stored, options);
  const passes = passesWindows(stored, exceptionOf(options.rule, stored.kind));
  const reviews = due.map(({ record }) => {
    const pause = holdsFor(pauseOn(ledger, record, s.now()), passes);
    return { name: record.name, refusals: [...(pause ? [pause] : []), ...reviewOf(record).refusals] };
  });
  return {
    approved: reviews.flatMap(({ name, refusals }) => (refusals.length === 0 ? name : [])),
    refusals: reviews.flatMap(({ refusals }) => refusals),
  };
}
