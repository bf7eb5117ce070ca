import type { Refusal } from "../rules/refusal.js";
import { owe } from "./errands.js";
import type { Claimed, EventOf, Finished, Stamp } from "./events.js";
import { adjustLocks, targetOf } from "./needs.js";
import { waiterOf } from "./locks.js";
import { isTargeted, judge } from "./standing.js";
import type { Entry, Ledger, PlanRecord } from "./state.js";
import { partyOf } from "./holder.js";
import { mergesInto } from "./merges.js";

const HISTORY_KEPT = 50;

/** The short fingerprint that is shown beside a plan. */
export const planIdOf = (plan: PlanRecord): string => plan.fingerprint?.slice(0, 8) ?? "";

/** The one decision that lets an engine write to a state. It consumes the plans and dirties their stacks. */
export function claim(ledger: Ledger, event: EventOf<"claimed">): Refusal | undefined {
  const { holder, head, by, job, at } = event;
  const pull = ledger.pulls[holder];
  if (pull?.state !== "open") return { kind: "closed" };
  if (pull.head !== head || pull.problem || pull.clash) return { kind: "moved" };
  if (ledger.freeze) return { kind: "frozen", freeze: ledger.freeze };

  const judged = judge(ledger, holder, at);
  for (const { stack, bundle, approvers, touched } of event.plans) {
    const { entry, standing } = judged.find(({ entry }) => entry.name === stack) ?? {};
    const excused = standing?.kind === "denied" && event.breakGlass;
    if (entry && standing && standing.kind !== "ready" && !excused) return { kind: "not-ready", stack, standing };
    if (entry?.plan?.bundle?.sha256 !== bundle) return { kind: "moved" };

    const { plan, key } = entry;
    const lock = ledger.locks[key];
    if (lock?.holder !== holder || lock.claim || waiterOf(ledger, holder)) return { kind: "lock-lost", stack };
    const refusal = bind(ledger, entry, plan, event);
    if (refusal) return refusal;

    plan.used = "claimed";
    for (const dependent of pull.stacks.filter(({ upstream }) => upstream.includes(key))) {
      // What it was applied with is about to change under it.
      const other = ledger.locks[dependent.key];
      if (other?.holder === holder && other.dirty && dependent.presence === "present") other.dirty.matches = undefined;
    }
    const attempt = {
      stack,
      plan: planIdOf(plan),
      counts: plan.counts,
      head,
      by,
      approvers,
      job,
      at,
      exception: event.reason,
    };
    lock.claim = { ...attempt, id: event.claim, inputs: isTargeted(entry) ? "" : targetOf(entry) };
    lock.dirty = {
      ...{ head, base: pull.base, baseRef: pull.baseRef },
      // A destroy comes from the tree that built the stack, which stays the one to go back to.
      ...(entry.presence === "deleted" && lock.dirty && { head: lock.dirty.head, base: lock.dirty.base }),
      touched: [...new Set([...(lock.dirty?.touched ?? []), ...touched])],
    };
  }
  return undefined;
}

/** Two lock keys on one state would let two holders write to it. */
function bind(ledger: Ledger, entry: Entry, { identity }: PlanRecord, event: Claimed): Refusal | undefined {
  for (const [key, other] of Object.entries(ledger.states)) {
    if (key === entry.key || identity === undefined || other.identity !== identity) continue;
    if (key in ledger.locks || event.keysInUse.includes(key)) {
      return { kind: "state-shared", stack: entry.name, other: ledger.locks[key]?.stack ?? key };
    }
    other.identity = undefined;
  }
  const state = (ledger.states[entry.key] ??= { applies: 0 });
  state.identity = identity;
  state.applies += 1;
  return undefined;
}

export function finish(ledger: Ledger, event: EventOf<"finished">): undefined {
  endClaims(ledger, event.claim, event.results, event);
}

/** The claim's job ended without a result. */
export function interrupt(ledger: Ledger, event: EventOf<"interrupted">): undefined {
  const locks = Object.values(ledger.locks).filter((lock) => lock.claim?.id === event.claim);
  const [first] = locks;
  if (!first?.claim) return;
  const stacks = locks.map(({ stack }) => stack);
  owe(ledger, first.holder, { kind: "tell-interrupted", stacks, run: first.claim.job.run }, event);
  endClaims(ledger, event.claim, [], event);
}

/** A run frees only its own claim. A stack without a result was interrupted. */
function endClaims(ledger: Ledger, id: string, results: Finished["results"], stamp: Stamp): void {
  const holders = new Set<string>();
  for (const [key, lock] of Object.entries(ledger.locks)) {
    if (lock.claim?.id !== id) continue;
    const { inputs, id: _, ...attempt } = lock.claim;
    const { outcome = "interrupted", unsaved } = results.find(({ stack }) => stack === attempt.stack) ?? {};

    lock.claim = undefined;
    if (lock.dirty && outcome === "applied") lock.dirty.matches = inputs;
    // Counted again, so that a plan made during the apply is as stale as one made before it.
    const state = (ledger.states[key] ??= { applies: 0 });
    state.applies += 1;
    state.unsaved = unsaved;

    holders.add(lock.holder);
    const pull = ledger.pulls[lock.holder];
    if (!pull) continue;
    const merges = partyOf(lock.holder).kind === "branch" ? mergesInto(ledger, pull.baseRef, "reached") : [];
    const concerned = merges.flatMap(([, merged]) => (merged.stacks.some((entry) => entry.key === key) ? merged : []));
    for (const each of [pull, ...concerned])
      each.history = [...each.history, { ...attempt, outcome }].slice(-HISTORY_KEPT);
    const entry = pull.stacks.find((entry) => entry.key === key && entry.plan?.used === "claimed");
    if (entry?.plan)
      entry.plan = { ...entry.plan, used: outcome, counters: { ...entry.plan.counters, [key]: state.applies } };
    if (entry?.shown) entry.shown.tried = outcome !== "applied";
    // A push during the apply could not plan this stack.
    const pushedSince = entry && !isTargeted(entry) && targetOf(entry) !== inputs;
    if (pushedSince && pull.state === "open") owe(ledger, lock.holder, { kind: "wake" }, stamp);
  }
  for (const holder of holders) adjustLocks(ledger, holder, "keep", stamp);
}
