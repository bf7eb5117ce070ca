import { isDestination } from "../../../domain/config/branches.js";
import type { Locking, Replan } from "../../../domain/ledger/events.js";
import type { Holder } from "../../../domain/ledger/holder.js";
import type { Command } from "../../../domain/rules/commands.js";
import { refused, refusedFor, type Outcome } from "../../../domain/rules/outcome.js";
import { WAKER } from "../../../domain/rules/request.js";
import { quote } from "../../../domain/text/prose.js";
import { deniedTo } from "../../access/permissions.js";
import { observeAndPlan, replanOf } from "../../pipeline/plan.js";
import {
  choose,
  observe,
  resolvePullRequest,
  type PullWork,
  type ResolvedPullRequest,
} from "../../pipeline/resolved.js";
import type { Services } from "../../ports.js";
import { followBase } from "../../sync/follow-base.js";
import { conclude, reconcile } from "../../sync/reconcile.js";
import { automerge } from "./automerge.js";

/** Bots open pull requests that may sit for weeks, so they lock at apply. */
export const lockingFor = ({ rules }: Services, { pull, facts }: ResolvedPullRequest): Locking =>
  rules.locks.take === "on-plan" && !pull.byBot && !facts.mode ? "take" : "keep";

/** A pull request between two feature branches is none of planlock's business, unless it once was. */
export async function isElsewhere(s: Services, { request, pull, holder }: ResolvedPullRequest): Promise<boolean> {
  if (request.kind !== "change" || isDestination(s.rules, pull.baseRef, s.defaultBranch)) return false;
  return !(await s.books.current()).pulls[holder];
}

/** Locks, plans and publishes. `mayLock` is false where taking locks is another step's job. */
export async function planPull(
  s: Services,
  request: PullWork,
  command: Command | undefined,
  mayLock: boolean,
): Promise<Outcome> {
  const order = await whatToPlan(s, request, command);
  if (!("change" in order)) return order;
  const { change, replan } = order;
  const locking = mayLock ? lockingFor(s, change) : "keep";
  const planned = await observeAndPlan(s, change, locking, { ...replan, checksFirst: locking === "take" });
  return planned.kind === "refused"
    ? refused(planned.refusal)
    : concludePlan(s, change.holder, change.survey.baseRef, change.automatic);
}

export async function whatToPlan(
  s: Services,
  request: PullWork,
  command: Command | undefined,
): Promise<{ change: ResolvedPullRequest; replan: Replan } | Outcome> {
  const change = await resolvePullRequest(s, request);
  if ("refusals" in change) return change;
  if (await isElsewhere(s, change)) return { result: "ignored", summary: change.survey.problem?.cause ?? "" };

  // A push keeps fresh plans. A command, a hand-over and a re-run never do.
  const everything = s.job.attempt > 1 ? [...change.stacks.keys()] : undefined;
  const stacks = command ? await choose(s, change, command.selector) : everything;
  const destroy = command?.name === "destroy";
  const kept = stacks?.find((name) => destroy && !change.stacks.get(name)?.deleted);
  if (kept !== undefined) return refused({ kind: "not-deleted", stack: kept });
  for (const { file, line, message } of [...s.rules.warnings, ...(change.tree?.layout.warnings ?? [])].slice(0, 10)) {
    s.log.info(`Note on ${quote(line ? `${file}:${line}` : file)}: ${message}`);
  }

  const denied = await deniedTo(s, request.actor === WAKER ? change.diff.by : request.actor, "plan", change, stacks);
  if (denied.length > 0) {
    // Recorded all the same, so that the gate says that this head has no plan.
    await observe(s, change, "keep");
    await reconcile(s, change.holder);
    return refused(...denied);
  }

  return { change, replan: replanOf(s, { stacks, destroy, flags: command?.flags }) };
}

export async function concludePlan(s: Services, holder: Holder, baseRef: string, automatic: boolean): Promise<Outcome> {
  // The base may have moved meanwhile, and the run of that push may have come too early to see this pull request.
  await followBase(s, baseRef, holder);
  const { view, verdict, ...outcome } = await conclude(s, holder);
  if (s.cancel.aborted) return { ...outcome, result: "interrupted" };
  if (verdict.kind === "problem") return { ...refusedFor(verdict.problem), page: outcome.page, shown: automatic };

  const failed = view.stacks.some(
    ({ status, entry: { plan } }) =>
      status.kind !== "upstream" && (plan?.outcome === "errored" || status.kind === "denied"),
  );
  if (failed) return { ...outcome, result: "plan-failed" };
  if (verdict.kind === "settled") return { ...outcome, ...(await automerge(s, view)), result: "no-changes" };
  return { ...outcome, result: verdict.kind === "waiting" ? "waiting" : "planned" };
}
