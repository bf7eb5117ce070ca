import type { PlanRecord, Pull, StackRecord } from "./change.js";
import { ownerOf, type Holder } from "./holder.js";
import type { Ledger, Unsaved } from "./state.js";

export type Staleness = "inputs" | "applied-since" | "age" | "variables" | "volatile";

/** Where one stack of a pull request stands. The gate, the comment and the apply all judge by this. */
export type StackStatus =
  | { kind: "unplanned" }
  | { kind: "planning" }
  | { kind: "errored" }
  | { kind: "stale"; why: Staleness }
  | { kind: "speculative"; why: NonNullable<PlanRecord["speculative"]> }
  | { kind: "upstream"; on: string[] }
  /** An earlier environment has yet to apply this code. */
  | { kind: "promotion"; on: string[] }
  | { kind: "rolled-back" }
  | { kind: "denied" }
  /** A targeted plan was empty or has been applied, which says nothing of the rest of the stack. */
  | { kind: "partial" }
  /** Its plan is there to be reviewed, and is made again and compared by whatever applies it. */
  | { kind: "on-merge" }
  | { kind: "ready" }
  | { kind: "applying"; run: number }
  | { kind: "failed" }
  | { kind: "interrupted" }
  | { kind: "unsaved"; unsaved: Unsaved }
  | { kind: "deleted" }
  | { kind: "stranded"; baseRef: string }
  | { kind: "unchanged" }
  | { kind: "applied" }
  | { kind: "abandoned" };

export interface StackWithStatus {
  entry: StackRecord;
  status: StackStatus;
}

/** Whether there is current evidence that the stack needs nothing more. */
export const isSettled = ({ kind }: StackStatus): boolean =>
  kind === "unchanged" || kind === "applied" || kind === "abandoned";

export const isTargeted = ({ flags = [] }: StackRecord): boolean => flags.some((flag) => flag.startsWith("-target="));

export const isMergeUnapplied = ({ delivery }: Pick<Pull, "delivery">): boolean =>
  delivery !== undefined && delivery.stage !== "done";

export const appliesOf = (ledger: Ledger, key: string): number => ledger.states[key]?.applies ?? 0;

export const countersOf = (ledger: Ledger, entry: StackRecord): Record<string, number> =>
  Object.fromEntries([entry.key, ...entry.upstream].map((key) => [key, appliesOf(ledger, key)]));

/** Everything but the variables, which only a job with the key can judge. */
export function stalenessOf(ledger: Ledger, entry: StackRecord, plan: PlanRecord, now: number): Staleness | undefined {
  if (plan.inputs !== entry.inputs) return "inputs";
  const moved = (key: string) => plan.counters[key] !== appliesOf(ledger, key) || ledger.locks[key]?.claim;
  if ([entry.key, ...entry.upstream].some(moved)) return "applied-since";
  return now >= plan.expires && plan.used === undefined ? "age" : undefined;
}

export function statusesOf(ledger: Ledger, holder: Holder, now: number): StackWithStatus[] {
  const pull = ledger.pulls[holder];
  const unsettled = new Set<string>();
  return (pull?.stacks ?? []).map((entry) => {
    const waitsFor = entry.dependsOn.filter((name) => unsettled.has(name));
    // What counts for a closed pull request is how its plans stood when it closed.
    const own = statusOf(ledger, holder, entry, waitsFor, pull?.closedAt ?? now);
    const on = entry.after?.filter((name) => unsettled.has(name)) ?? [];
    const isDue = own.kind === "ready" || (own.kind === "stale" && entry.plan?.outcome === "changes" && !pull?.mode);
    const status: StackStatus = isDue && on.length > 0 ? { kind: "promotion", on } : own;
    if (!isSettled(status)) unsettled.add(entry.name);
    return { entry, status };
  });
}

function statusOf(ledger: Ledger, holder: Holder, entry: StackRecord, waitsFor: string[], now: number): StackStatus {
  const lock = ledger.locks[entry.key]?.holder === ownerOf(holder) ? ledger.locks[entry.key] : undefined;
  const unsaved = ledger.states[entry.key]?.unsaved;
  const { plan } = entry;
  const pull = ledger.pulls[holder];

  if (pull?.delivery?.stage === "done" && entry.fate !== "abandon") {
    if (pull.history.findLast(({ stack }) => stack === entry.name)?.undoes) return { kind: "rolled-back" };
    const applied = pull.history.some(({ stack, outcome }) => stack === entry.name && outcome === "applied");
    return { kind: applied ? "applied" : "unchanged" };
  }
  if (lock?.claim) return { kind: "applying", run: lock.claim.job.run };
  if (entry.planning) return { kind: "planning" };
  if (unsaved) return { kind: "unsaved", unsaved };
  if (entry.presence === "stranded") return { kind: "stranded", baseRef: lock?.dirty?.baseRef ?? "" };
  if (entry.fate === "abandon") return { kind: "abandoned" };
  if (!plan) return { kind: entry.presence === "deleted" && !entry.fate ? "deleted" : "unplanned" };
  if (plan.used === "failed" || plan.used === "interrupted" || plan.used === "rolled-back") return { kind: plan.used };

  const why = stalenessOf(ledger, entry, plan, now);
  if (pull?.mode && plan.vouches === pull.head && !plan.used) {
    const settled = plan.outcome === "empty" && !why && waitsFor.length === 0;
    return faultOf(entry, plan) ?? { kind: settled ? "unchanged" : "on-merge" };
  }
  // Until its upstream applies, a plan rests on old or mock outputs, even when it is empty or errored.
  if (waitsFor.length > 0) return { kind: "upstream", on: waitsFor };

  if (why) return { kind: "stale", why };
  if (plan.used === "claimed") return { kind: "interrupted" };
  if (plan.outcome === "errored") return { kind: "errored" };
  if (plan.denied && !plan.used) return { kind: "denied" };
  if (plan.used || plan.outcome === "empty") {
    return { kind: isTargeted(entry) ? "partial" : plan.used ? "applied" : "unchanged" };
  }
  return plan.speculative ? { kind: "speculative", why: plan.speculative } : { kind: "ready" };
}

/** What keeps a plan from standing for its stack in a later comparison. */
function faultOf(entry: StackRecord, { outcome, denied, fingerprint }: PlanRecord): StackStatus | undefined {
  if (outcome === "errored") return { kind: "errored" };
  if (denied) return { kind: "denied" };
  if (isTargeted(entry)) return { kind: "partial" };
  return outcome === "changes" && !fingerprint ? { kind: "speculative", why: "no-key" } : undefined;
}
