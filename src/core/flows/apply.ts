import type { Keyring } from "../adapters/vault/keyring.js";
import { formatProblem } from "../domain/config/problem.js";
import { isSettled, judge } from "../domain/ledger/standing.js";
import type { Entry } from "../domain/ledger/state.js";
import { viewOf, waitOf } from "../domain/ledger/view.js";
import { renderApplyReport, type ApplyResult } from "../domain/render/apply-report.js";
import { names, sentence } from "../domain/render/prose.js";
import { explain, renderProblems } from "../domain/render/refusals.js";
import { CREATE_KEY } from "../domain/render/standings.js";
import type { Command } from "../domain/rules/commands.js";
import { refused, refusedFor, type Outcome, type Refused } from "../domain/rules/outcome.js";
import type { Refusal } from "../domain/rules/refusal.js";
import { decideApply, type ApplyDecision } from "../domain/rules/requirements.js";
import { answer } from "./answer.js";
import { applyBatch, batchesOf } from "./apply-batch.js";
import { automerge } from "./automerge.js";
import { followBase } from "./follow-base.js";
import { choose, lookAt, observe, type Look, type PullWork } from "./look.js";
import { makePlans } from "./make-plans.js";
import { replanOf } from "./plan.js";
import { conclude, reconcile } from "./reconcile.js";
import type { Services } from "./services.js";
import { variablesOf } from "./stack-session.js";

export async function applyPull(s: Services, request: PullWork, command: Command): Promise<Outcome> {
  const look = await lookAt(s, request);
  if ("refusals" in look) return look;
  const chosen = await choose(s, look, command.selector);
  const observed = await observe(s, look, "keep");
  if (observed.kind === "refused")
    return refused(observed.refusal.kind === "superseded" ? { kind: "moved" } : observed.refusal);
  // A token that cannot report an apply should find that out before it starts one.
  await conclude(s, look.holder);

  const results: ApplyResult[] = [];
  const stopped = await applyLayers(s, look, chosen, results);
  const { view, verdict, ...outcome } = await conclude(s, look.holder);
  const failed = results.filter((result) => result.outcome !== "applied");

  const left = view.stacks.filter(({ entry, standing }) => chosen.includes(entry.name) && !isSettled(standing));
  const skipped = left.map(({ entry }) => entry.name).filter((name) => !results.some(({ stack }) => stack === name));
  const report = renderApplyReport(results, skipped, s.runUrl(s.job.run));
  if (report) await answer(s, request, report);
  if (failed.length > 0) return { ...outcome, result: s.cancel.aborted ? "interrupted" : "apply-failed" };

  const merged = verdict.kind === "settled" ? await automerge(s, view) : undefined;
  if (results.length === 0 && stopped && !merged) return { ...stopped, page: outcome.page };
  if (left.length === 0 || !stopped) return { ...outcome, ...merged, result: "applied" };

  const problems = stopped.refusals.map(explain);
  const heading = `Applied ${names(results.map(({ stack }) => stack))}, and stopped there`;
  await answer(s, request, renderProblems(heading, problems, s.runUrl(s.job.run)));
  return { ...outcome, result: "partly-applied", summary: `${heading}. ${problems.map(sentence).join(" ")}` };
}

/** Applies layer after layer, until all is applied, something fails, or a refusal stops it. */
async function applyLayers(
  s: Services,
  look: Look,
  chosen: string[],
  results: ApplyResult[],
): Promise<Refused | undefined> {
  const { keys } = s;
  if (s.rules.refusals.length > 0) {
    const cause = s.rules.refusals.map(formatProblem).join("\n");
    return refusedFor({
      cause,
      remedy: "planlock cannot enforce this, and applies nothing while the default branch asks for it.",
    });
  }
  if (!keys)
    return refusedFor({ cause: "This job has no encryption key, so it cannot open a saved plan.", remedy: CREATE_KEY });
  const recheck = (stacks: string[]) => judgeAgain(s, look, keys, stacks);

  // Each stack is applied once, although two that share a state would go on making each other stale.
  for (let due = chosen; due.length > 0; due = due.filter((name) => !results.some(({ stack }) => stack === name))) {
    const decision = await requirements(s, look, keys, due);
    if (decision.kind === "refuse") return refused(...decision.refusals);
    const waiting = await takeLocks(s, look);
    if (waiting) return refused(waiting);

    const placed = decision.stacks.flatMap((cleared) => {
      const place = look.stacks.get(cleared.entry.name);
      return place ? { ...cleared, ...place } : [];
    });
    if (placed.length === 0) return refused({ kind: "moved" });
    for (const batch of batchesOf(placed)) {
      const outcome = await applyBatch(s, { look, keys, recheck }, batch);
      if ("refusals" in outcome) return outcome;
      results.push(...outcome);
      if (outcome.some(({ failure }) => failure)) return undefined;
    }
    await replanDependents(s, look, results);
  }
  return undefined;
}

async function requirements(s: Services, look: Look, keys: Keyring, chosen: string[]): Promise<ApplyDecision> {
  const reviews = await s.pulls.reviews(look.pull.number);
  const view = viewOf(await s.books.current(), look.holder, s.now());
  if (view?.head !== look.pull.head) return { kind: "refuse", refusals: [{ kind: "moved" }] };
  // A digest made with another key proves nothing, and opening the plan will name that key.
  const sameVariables = ({ plan }: Entry) => keys.verifies(variablesOf(s), plan?.variables ?? "") ?? true;
  return decideApply({ view, reviews, chosen, sameVariables });
}

/** Preparing takes minutes, in which the head, the base and the reviews can all change. */
async function judgeAgain(s: Services, look: Look, keys: Keyring, stacks: string[]): Promise<ApplyDecision> {
  await followBase(s, look.pull.baseRef, look.holder);
  const { state, head, baseRef, draft } = await s.pulls.get(look.pull.number);
  if (state !== "open" || draft || head !== look.pull.head || baseRef !== look.pull.baseRef) {
    return { kind: "refuse", refusals: [{ kind: "moved" }] };
  }
  return requirements(s, look, keys, stacks);
}

/** Where the lock was not taken at the plan, or was given up since. */
async function takeLocks(s: Services, { holder }: Look): Promise<Refusal | undefined> {
  const locked = await s.books.commit({ kind: "locked", holder });
  if (locked.kind === "refused") return locked.refusal;
  const wait = waitOf(locked.ledger, holder);
  return wait && { kind: "waiting", wait };
}

/** Their previews read the old outputs. Each new plan is published, and is applied only if it is the approved one. */
async function replanDependents(s: Services, look: Look, results: ApplyResult[], done: string[] = []): Promise<void> {
  const applied = new Set(results.map(({ stack }) => stack));
  const stale = judge(await s.books.current(), look.holder, s.now())
    .filter(({ entry, standing }) => standing.kind === "stale" && entry.dependsOn.some((name) => applied.has(name)))
    .map(({ entry }) => entry.name)
    .filter((name) => !done.includes(name));
  if (stale.length === 0) return;

  const replan = replanOf(s, stale);
  const handed = await s.books.commit({ kind: "replanning", holder: look.holder, head: look.pull.head, replan });
  if (handed.kind !== "accepted") return;
  await makePlans(s, look, handed.ledger, replan.ticket, "keep");
  await reconcile(s, look.holder);
  // A stack that turned out unchanged may free one that waited for it, and for an earlier layer too.
  if (!s.cancel.aborted) await replanDependents(s, look, results, [...done, ...stale]);
}
