import { randomUUID } from "node:crypto";
import { isDestination } from "../domain/config/branches.js";
import type { Locking, Replan } from "../domain/ledger/events.js";
import { quote } from "../domain/render/prose.js";
import type { Command } from "../domain/rules/commands.js";
import { refused, refusedFor, type Outcome } from "../domain/rules/outcome.js";
import { automerge } from "./automerge.js";
import { followBase } from "./follow-base.js";
import { choose, lookAt, observe, type Look, type PullWork } from "./look.js";
import { awaiting, makePlans } from "./make-plans.js";
import { conclude, reconcile } from "./reconcile.js";
import type { Services } from "./services.js";
import { variablesOf } from "./stack-session.js";

/** Bots open pull requests that may sit for weeks, so they lock at apply. */
export const lockingFor = ({ rules }: Services, { pull }: Look): Locking =>
  rules.locks.take === "on-plan" && !pull.byBot ? "take" : "keep";

export const replanOf = (s: Services, stacks?: string[], destroy?: boolean): Replan => ({
  ticket: randomUUID(),
  variables: s.keys?.digest(variablesOf(s)),
  stacks,
  destroy,
});

/** A pull request between two feature branches is none of planlock's business, unless it once was. */
export async function isElsewhere(s: Services, { request, pull, holder }: Look): Promise<boolean> {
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
  const look = await lookAt(s, request);
  if ("refusals" in look) return look;
  if (await isElsewhere(s, look)) return { result: "ignored", summary: look.survey.problem?.cause ?? "" };

  // A push keeps fresh plans. A command, a hand-over and a re-run never do.
  const everything = s.job.attempt > 1 ? [...look.stacks.keys()] : undefined;
  const chosen = command ? await choose(s, look, command.selector) : everything;
  const destroy = command?.name === "destroy";
  const kept = chosen?.find((name) => destroy && !look.stacks.get(name)?.deleted);
  if (kept !== undefined) return refused({ kind: "not-deleted", stack: kept });
  for (const { file, line, message } of [...s.rules.warnings, ...(look.tree?.layout.warnings ?? [])].slice(0, 10)) {
    s.log.info(`Note on ${quote(line ? `${file}:${line}` : file)}: ${message}`);
  }

  const locking = mayLock ? lockingFor(s, look) : "keep";
  const replan = replanOf(s, chosen, destroy);
  const observed = await observe(s, look, locking, replan);
  if (observed.kind === "refused") return refused(observed.refusal);

  if (awaiting(observed.ledger, look, replan.ticket).length > 0) {
    await reconcile(s, look.holder);
    const planned = await makePlans(s, look, observed.ledger, replan.ticket, locking);
    if (planned.kind === "refused") return refused(planned.refusal);
  }

  // The base may have moved meanwhile, and the run of that push may have come too early to see this pull request.
  await followBase(s, look.pull.baseRef, look.holder);
  const { view, verdict, ...outcome } = await conclude(s, look.holder);
  if (s.cancel.aborted) return { ...outcome, result: "interrupted" };
  if (verdict.kind === "problem")
    return { ...refusedFor(verdict.problem), page: outcome.page, shown: request.kind === "change" };
  if (view.stacks.some(({ standing, entry }) => standing.kind !== "upstream" && entry.plan?.outcome === "errored")) {
    return { ...outcome, result: "plan-failed" };
  }
  if (verdict.kind === "settled") return { ...outcome, ...(await automerge(s, view)), result: "no-changes" };
  return { ...outcome, result: verdict.kind === "waiting" ? "waiting" : "planned" };
}
