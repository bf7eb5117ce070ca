import { randomUUID } from "node:crypto";
import type { StackRecord } from "../../domain/ledger/change.js";
import type { Decision } from "../../domain/ledger/decide.js";
import type { Locking, PlanResult, Replan } from "../../domain/ledger/events.js";
import type { Holder } from "../../domain/ledger/holder.js";
import type { Ledger } from "../../domain/ledger/state.js";
import { onlyReviewedLeft } from "../../domain/plan/fingerprint.js";
import { variablesOf } from "../engine/stack-session.js";
import type { Services } from "../ports.js";
import { fingerprintAt } from "../sync/publish.js";
import { reconcile } from "../sync/reconcile.js";
import { observe, ownStacks, type ResolvedChange } from "./resolved.js";
import { runPlans } from "./run-plans.js";

export const replanOf = (s: Services, options: Omit<Replan, "ticket" | "variables"> = {}): Replan => ({
  ticket: randomUUID(),
  variables: s.keys?.digest(variablesOf(s)),
  ...options,
});

export const awaiting = (ledger: Ledger, holder: Holder, ticket: string): StackRecord[] =>
  ledger.pulls[holder]?.stacks.filter(({ planning }) => planning?.ticket === ticket) ?? [];

/** Tells the ledger what the run found, plans the stacks that it hands out, and records the plans. */
export async function observeAndPlan(
  s: Services,
  change: ResolvedChange,
  locking: Locking,
  replan: Replan,
): Promise<Decision> {
  const { holder } = change;
  const { ticket, checksFirst } = replan;
  const observed = await observe(s, change, locking, { ...replan, among: s.share && ownStacks(s, change) });
  const entries = awaiting(observed.ledger, holder, ticket);
  if (observed.kind === "refused" || entries.length === 0) return observed;

  let taking = locking;
  if (!checksFirst) await reconcile(s, holder);
  const results = await runPlans(s, change, entries, async (passed) => {
    if (checksFirst && passed) {
      await s.books.commit({ kind: "checked", holder, ticket });
      await reconcile(s, holder);
    } else if (checksFirst) taking = "keep";
    return s.books.current();
  });
  return recordPlans(s, holder, ticket, taking, results);
}

/** For a run that has told the ledger of this head already. */
export async function planAgain(s: Services, change: ResolvedChange, stacks: string[]): Promise<Decision> {
  const { holder, survey } = change;
  const replan = replanOf(s, { stacks, flags: "kept" });
  const handed = await s.books.commit({ kind: "replanning", holder, head: survey.head, replan });
  if (handed.kind !== "accepted") return handed;
  const results = await runPlans(s, change, awaiting(handed.ledger, holder, replan.ticket), () => s.books.current());
  const recorded = await recordPlans(s, holder, replan.ticket, "keep", results);
  await reconcile(s, holder);
  return recorded;
}

export async function recordPlans(
  s: Services,
  holder: Holder,
  ticket: string,
  locking: Locking,
  results: PlanResult[],
): Promise<Decision> {
  const entries = awaiting(await s.books.current(), holder, ticket);
  const plans = [];
  for (const result of results) {
    const shown = entries.find(({ name }) => name === result.stack)?.shown;
    // The retry of a failed apply keeps its approvals if it has only reviewed changes left.
    const reviewed = shown?.tried ? await fingerprintAt(s, shown.report) : undefined;
    const next = reviewed && (await fingerprintAt(s, result.plan.report));
    plans.push({ ...result, remainder: !!reviewed && !!next && onlyReviewedLeft(next, reviewed) });
  }
  return s.books.commit({ kind: "planned", holder, ticket, locking, plans });
}
