import { sha256 } from "../../../domain/digest.js";
import { ofKind } from "../../../domain/ledger/change.js";
import type { Refusal } from "../../../domain/ledger/refusal.js";
import { tagged } from "../../../domain/ledger/scopes.js";
import { markerTagOf } from "../../../domain/ledger/seats.js";
import { isSettled } from "../../../domain/ledger/stack-status.js";
import { viewOf } from "../../../domain/ledger/view.js";
import { renderSandbox } from "../../../domain/render/sandbox.js";
import { refused, type Outcome } from "../../../domain/rules/outcome.js";
import { failureOf } from "../../../domain/rules/result.js";
import { moment } from "../../../domain/text/prose.js";
import { names } from "../../../domain/text/quoting.js";
import type { Applied } from "../../pipeline/apply-layers.js";
import { storable } from "../../pipeline/report.js";
import type { ResolvedChange } from "../../pipeline/resolved.js";
import type { Ports, SyncPorts } from "../../ports.js";
import { reconcile } from "../../sync/reconcile.js";
import { resultAt } from "../../sync/reports.js";

/** Each copy has a comment on the pull request. A copy that could not be destroyed gets an issue too. */
export async function reportSandbox(
  s: SyncPorts & Ports<"cancel">,
  change: ResolvedChange<"sandbox">,
  pull: number,
  { results, refusals }: Applied,
): Promise<Outcome> {
  const { holder, head, problem } = change;
  const { expires } = change.details.spec;
  const ledger = await s.ledger.current();
  const stacks = viewOf(ledger, holder, s.now())?.stacks ?? [];
  const left = stacks.filter(({ status }) => !isSettled(status));
  const orphaned = problem !== undefined || left.some(({ record }) => record.presence === "deleted");
  const failed = results.flatMap(({ stack, failure }) => (failure ? stack : []));
  // The sweep tries a failed teardown again. An interrupted one waits for a person, as its status says.
  const isRetried = left.every(({ status }) => status.kind !== "interrupted");
  const retry: Refusal[] = isRetried ? [{ kind: "teardown-failed", pull, stacks: failed }] : [];
  // An empty list closes the issue of an earlier teardown.
  const { outstanding: hadIssue, history = [] } = ofKind(ledger.changes[holder], "sandbox") ?? {};
  const outstanding = orphaned ? [...storable(s, refusals), ...retry] : hadIssue && [];
  await s.ledger.commit({ kind: "concluded", holder, outstanding });
  await reconcile(s, holder);

  for (const { record, status } of stacks) {
    const applied = results.find(({ stack }) => stack === record.name);
    if (!applied && isSettled(status) && record.presence !== "deleted") continue;
    const planned = record.plan && (await resultAt(s, record.plan.report));
    const failure = applied?.failure ?? planned?.failure;
    const page = {
      record,
      status,
      expires,
      head,
      failure,
      outputs: applied?.outputs,
      denials: planned?.policy?.denials,
      wasInterrupted: history.some(({ stack, outcome }) => stack === record.name && outcome === "interrupted"),
    };
    const topic = tagged(`sandbox-${sha256(record.name).slice(0, 8)}`, markerTagOf(await s.ledger.current()));
    await s.comments.keep(pull, topic, renderSandbox(page));
  }

  if (problem) return refused(problem);
  if (refusals.length > 0) return refused(...refusals);
  if (left.length > 0) {
    const what = orphaned ? "destroyed, and still exists" : "brought up to date";
    const summary = `The sandbox ${names(left.map(({ record }) => record.name))} could not be ${what}.`;
    return { result: failureOf(results, s.cancel.aborted) ?? "plan-failed", summary };
  }
  if (stacks.every(({ record }) => record.presence === "deleted"))
    return { result: "done", summary: "The sandbox is destroyed." };
  return {
    result: results.length > 0 ? "applied" : "no-changes",
    summary: `The sandbox is up to date, and lives until ${moment(expires)}.`,
  };
}
