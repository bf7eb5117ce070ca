import { isDestination } from "../../domain/config/branches.js";
import type { Locking, Replan } from "../../domain/ledger/events.js";
import type { Holder } from "../../domain/ledger/holder.js";
import { quote } from "../../domain/render/prose.js";
import type { Command } from "../../domain/rules/commands.js";
import { refused, refusedFor, type Outcome } from "../../domain/rules/outcome.js";
import { WAKER } from "../../domain/rules/request.js";
import { automerge } from "../apply/automerge.js";
import { conclude, reconcile } from "../ledger/reconcile.js";
import { followBase } from "../looking/follow-base.js";
import { choose, lookAt, observe, type PullLook, type PullWork } from "../looking/look.js";
import { deniedTo } from "../review/permissions.js";
import type { Services } from "../services.js";
import { observeAndPlan, replanOf } from "./planning.js";

/** Bots open pull requests that may sit for weeks, so they lock at apply. */
export const lockingFor = ({ rules }: Services, { pull, facts }: PullLook): Locking =>
  rules.locks.take === "on-plan" && !pull.byBot && !facts.mode ? "take" : "keep";

/** A pull request between two feature branches is none of planlock's business, unless it once was. */
export async function isElsewhere(s: Services, { request, pull, holder }: PullLook): Promise<boolean> {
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
  if (!("look" in order)) return order;
  const { look, replan } = order;
  const locking = mayLock ? lockingFor(s, look) : "keep";
  const planned = await observeAndPlan(s, look, locking, { ...replan, checksFirst: locking === "take" });
  return planned.kind === "refused"
    ? refused(planned.refusal)
    : concludePlan(s, look.holder, look.survey.baseRef, look.automatic);
}

export async function whatToPlan(
  s: Services,
  request: PullWork,
  command: Command | undefined,
): Promise<{ look: PullLook; replan: Replan } | Outcome> {
  const look = await lookAt(s, request);
  if ("refusals" in look) return look;
  if (await isElsewhere(s, look)) return { result: "ignored", summary: look.survey.problem?.cause ?? "" };

  // A push keeps fresh plans. A command, a hand-over and a re-run never do.
  const everything = s.job.attempt > 1 ? [...look.stacks.keys()] : undefined;
  const stacks = command ? await choose(s, look, command.selector) : everything;
  const destroy = command?.name === "destroy";
  const kept = stacks?.find((name) => destroy && !look.stacks.get(name)?.deleted);
  if (kept !== undefined) return refused({ kind: "not-deleted", stack: kept });
  for (const { file, line, message } of [...s.rules.warnings, ...(look.tree?.layout.warnings ?? [])].slice(0, 10)) {
    s.log.info(`Note on ${quote(line ? `${file}:${line}` : file)}: ${message}`);
  }

  const denied = await deniedTo(s, request.actor === WAKER ? look.diff.by : request.actor, "plan", look, stacks);
  if (denied.length > 0) {
    // Recorded all the same, so that the gate says that this head has no plan.
    await observe(s, look, "keep");
    await reconcile(s, look.holder);
    return refused(...denied);
  }

  return { look, replan: replanOf(s, { stacks, destroy, flags: command?.flags }) };
}

export async function concludePlan(s: Services, holder: Holder, baseRef: string, automatic: boolean): Promise<Outcome> {
  // The base may have moved meanwhile, and the run of that push may have come too early to see this pull request.
  await followBase(s, baseRef, holder);
  const { view, verdict, ...outcome } = await conclude(s, holder);
  if (s.cancel.aborted) return { ...outcome, result: "interrupted" };
  if (verdict.kind === "problem") return { ...refusedFor(verdict.problem), page: outcome.page, shown: automatic };

  const failed = view.stacks.some(
    ({ standing, entry: { plan } }) =>
      standing.kind !== "upstream" && (plan?.outcome === "errored" || standing.kind === "denied"),
  );
  if (failed) return { ...outcome, result: "plan-failed" };
  if (verdict.kind === "settled") return { ...outcome, ...(await automerge(s, view)), result: "no-changes" };
  return { ...outcome, result: verdict.kind === "waiting" ? "waiting" : "planned" };
}
