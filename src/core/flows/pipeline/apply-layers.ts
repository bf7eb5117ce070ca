import type { Keyring } from "../../adapters/vault/keyring.js";
import { formatProblem } from "../../domain/config/problem.js";
import type { Pull, StackRecord } from "../../domain/ledger/change.js";
import { statusesOf, type Staleness } from "../../domain/ledger/stack-status.js";
import { viewOf, waitOf } from "../../domain/ledger/view.js";
import type { ApplyResult } from "../../domain/render/apply-report.js";
import { CREATE_KEY } from "../../domain/render/stack-status.js";
import { decideApply, hasLapsed, type ApplyDecision } from "../../domain/rules/apply-decision.js";
import { refused, refusedFor, type Refused } from "../../domain/rules/outcome.js";
import type { Refusal } from "../../domain/rules/refusal.js";
import { batchesOf } from "../engine/side-by-side.js";
import { variablesOf } from "../engine/stack-session.js";
import type { Services } from "../ports.js";
import { applyBatch, type BatchOptions } from "./apply-batch.js";
import { planAgain } from "./plan.js";
import { ownStacks, type ResolvedChange } from "./resolved.js";
import type { Reviewer } from "./review.js";

/** What sets one kind of apply apart from another. */
export interface Applying extends Pick<BatchOptions, "change" | "by" | "exception" | "breakGlass"> {
  /** Asked anew for every decision. */
  reviewer: (pull: Pull) => Promise<Reviewer>;
  /** Whether the change is still the one that the run began with. Preparing takes minutes. */
  isCurrent?: () => Promise<boolean>;
}

export interface Applied {
  results: ApplyResult[];
  stopped?: Refused;
}

/** For an apply that is an explicit, recorded exception. */
export const unreviewed = (): Promise<Reviewer> => Promise.resolve(() => ({ approvers: [], refusals: [] }));

/** Applies layer after layer, until all is applied, something fails, or a refusal stops it. */
export async function applyLayers(s: Services, applying: Applying, chosen: string[]): Promise<Applied> {
  const results: ApplyResult[] = [];
  const { keys, rules } = s;
  if (rules.refusals.length > 0) {
    const remedy = "planlock cannot enforce this, and applies nothing while the default branch asks for it.";
    return { results, stopped: refusedFor({ cause: rules.refusals.map(formatProblem).join("\n"), remedy }) };
  }
  if (!keys)
    return {
      results,
      stopped: refusedFor({
        cause: "This job has no encryption key, so it cannot open a saved plan.",
        remedy: CREATE_KEY,
      }),
    };
  return { results, stopped: await applyInOrder(s, applying, keys, chosen, results) };
}

async function applyInOrder(
  s: Services,
  applying: Applying,
  keys: Keyring,
  chosen: string[],
  results: ApplyResult[],
): Promise<Refused | undefined> {
  const { change, isCurrent } = applying;
  const replanned = new Set<string>();
  const recheck = async (stacks: string[]) =>
    ((await isCurrent?.()) ?? true) ? requirements(s, applying, stacks, replanned) : MOVED;

  let due = chosen;
  // At least once: a conflict leaves no stack to choose, and must still be refused.
  do {
    const decision = await requirements(s, applying, due, replanned);
    if (decision.kind === "refuse") return refused(...decision.refusals);
    const waiting = await takeLocks(s, change);
    if (waiting) return refused(waiting);
    if (decision.kind === "replan") {
      for (const name of decision.stacks) replanned.add(name);
      await planAgain(s, change, decision.stacks);
      continue;
    }

    const placed = decision.stacks.flatMap((cleared) => {
      const place = change.stacks.get(cleared.entry.name);
      return place ? { ...cleared, ...place } : [];
    });
    // One batch at a time, since an apply makes the plans of stacks that share its state stale.
    const [batch] = batchesOf(placed);
    if (!batch) return refused({ kind: "moved" });
    const outcome = await applyBatch(s, { ...applying, keys, recheck }, batch);
    if ("refusals" in outcome) return outcome;
    results.push(...outcome);
    if (outcome.some(({ failure }) => failure)) return undefined;

    replanned.clear();
    await replanDependents(s, change, results, replanned);
    // Each stack is applied once, although two that share a state would go on making each other stale.
    due = due.filter((name) => !results.some(({ stack }) => stack === name));
  } while (due.length > 0);
  return undefined;
}

const MOVED: ApplyDecision = { kind: "refuse", refusals: [{ kind: "moved" }] };

export async function requirements(
  s: Services,
  { change, reviewer, breakGlass = false }: Applying,
  chosen: string[],
  replanned: Set<string>,
): Promise<ApplyDecision> {
  const ledger = await s.books.current();
  const [pull, view] = [ledger.pulls[change.holder], viewOf(ledger, change.holder, s.now())];
  if (!pull || view?.head !== change.survey.head) return MOVED;

  const staleHere = ({ plan }: StackRecord): Staleness | undefined => {
    if (plan && hasLapsed(plan, s.artifacts.madeHere(plan.report), s.rules.plan.max_age, s.now())) return "volatile";
    // A digest made with another key proves nothing, and opening the plan will name that key.
    return s.keys?.verifies(variablesOf(s), plan?.variables ?? "") === false ? "variables" : undefined;
  };
  return decideApply({ view, chosen, staleHere, replanned, breakGlass, reviewOf: await reviewer(pull) });
}

/** Where the lock was not taken at the plan, or was given up since. */
export async function takeLocks(s: Services, { holder }: ResolvedChange): Promise<Refusal | undefined> {
  const locked = await s.books.commit({ kind: "locked", holder });
  if (locked.kind === "refused") return locked.refusal;
  const wait = waitOf(locked.ledger, holder);
  return wait && { kind: "waiting", wait };
}

/** Their previews read the old outputs. Each new plan is published, and is applied only if it is the approved one. */
async function replanDependents(
  s: Services,
  change: ResolvedChange,
  results: ApplyResult[],
  done: Set<string>,
): Promise<void> {
  const own = ownStacks(s, change);
  const applied = new Set(results.map(({ stack }) => stack));
  const stale = statusesOf(await s.books.current(), change.holder, s.now())
    .filter(({ entry, status }) => status.kind === "stale" && entry.dependsOn.some((name) => applied.has(name)))
    .map(({ entry }) => entry.name)
    .filter((name) => !done.has(name) && own.includes(name));
  if (stale.length === 0 || s.cancel.aborted) return;

  for (const name of stale) done.add(name);
  await planAgain(s, change, stale);
  // A stack that turned out unchanged may free one that waited for it, and for an earlier layer too.
  await replanDependents(s, change, results, done);
}
