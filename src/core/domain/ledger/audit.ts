import * as z from "zod";
import type { Event, Stamp } from "./events.js";
import { pullOf, type Holder } from "./holder.js";
import { describeException, planIdOf } from "./stack-record.js";
import type { Ledger } from "./state.js";

const Line = z.object({
  stack: z.string(),
  /** What happened to the stack's plan, apply or lock. */
  what: z.string(),
  holder: z.string().optional(),
  pull: z.number().optional(),
  commit: z.string().optional(),
  plan: z.string().optional(),
  approvers: z.array(z.string()).optional(),
  /** Why the apply was outside the usual review. */
  exception: z.string().optional(),
});
type Line = z.infer<typeof Line>;

/** One commit of the ledger, as its message tells it. */
const AuditEntry = z.object({
  format: z.literal(1),
  at: z.iso.datetime(),
  event: z.string(),
  by: z.string(),
  run: z.number(),
  pull: z.number().optional(),
  reason: z.string().optional(),
  stacks: z.array(Line),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

export function auditMessage(event: Event & Stamp, before: Ledger, after: Ledger): string {
  const stacks = [...linesOf(event, before, after), ...lockChanges(before, after)];
  const entry: AuditEntry = {
    format: 1,
    at: new Date(event.at).toISOString(),
    event: nameOf(event),
    by: event.by,
    run: event.job.run,
    pull: "holder" in event ? pullOf(event.holder) : undefined,
    reason: reasonOf(event),
    stacks,
  };
  return `${entry.event}${"holder" in event ? ` ${event.holder}` : ""}\n\n${JSON.stringify(entry)}\n`;
}

/** The names under which the ledger's log has these events, which are users' data. Any other event is logged by its kind. */
const LOGGED_AS: Partial<Record<Event["kind"], string>> = {
  "lease-taken": "turn-taken",
  "lease-ended": "turn-ended",
  concluded: "delivered",
  "train-joined": "queued",
  "train-left": "dequeued",
  "train-updated": "seated",
  "layer-begun": "ordered",
  "layer-ended": "wave-ended",
  published: "settled",
  "write-tested": "examined",
};

function reasonOf(event: Event): string | undefined {
  if (event.kind === "claimed") return event.exception && describeException(event.exception);
  return "reason" in event ? event.reason : undefined;
}

function nameOf(event: Event): string {
  if (event.kind === "unlocked" && event.force) return "force-unlocked";
  return event.kind === "claimed" && event.exception?.kind === "break-glass"
    ? "break-glass"
    : (LOGGED_AS[event.kind] ?? event.kind);
}

/** Undefined for a commit that planlock did not write. */
export function parseAuditBody(body: string): AuditEntry | undefined {
  try {
    return AuditEntry.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

const whose = (holder: Holder) => ({ holder, pull: pullOf(holder) });

function linesOf(event: Event, before: Ledger, after: Ledger): Line[] {
  switch (event.kind) {
    case "planned":
      return event.plans.map(({ stack, plan }) => ({
        ...{ stack, ...whose(event.holder), commit: plan.head },
        what: `plan: ${plan.speculative ? "speculative" : plan.outcome}`,
        plan: planIdOf(plan) || undefined,
      }));
    case "claimed":
      return claimLines(after, event.claim, () => "apply started");
    case "finished":
      return claimLines(before, event.claim, (name) => event.results.find(({ stack }) => stack === name)?.outcome);
    case "interrupted":
      return claimLines(before, event.claim, () => undefined);
    case "approved":
      return (after.changes[event.holder]?.stacks ?? []).flatMap(({ name: stack, plan }) =>
        plan && event.plans.includes(planIdOf(plan))
          ? { stack, what: "approved", plan: planIdOf(plan), ...whose(event.holder) }
          : [],
      );
    case "drift-approved":
      return [{ stack: event.stack, what: "approved", plan: event.fingerprint.slice(0, 8), ...whose(event.holder) }];
    case "abandoned":
      return event.stacks.map((stack) => ({ stack, what: "abandoned", ...whose(event.holder) }));
    case "state-unlocked":
      return [{ stack: event.stack, what: `backend lock ${event.lock} forced` }];
    default:
      return [];
  }
}

function claimLines(ledger: Ledger, id: string, whatOf: (stack: string) => string | undefined): Line[] {
  return Object.values(ledger.locks).flatMap(({ claim }) => {
    if (claim?.id !== id) return [];
    const { stack, plan, approvers, head, holder } = claim;
    const exception = claim.exception && describeException(claim.exception);
    return { stack, what: whatOf(stack) ?? "interrupted", ...whose(holder), commit: head, plan, approvers, exception };
  });
}

function lockChanges(before: Ledger, after: Ledger): Line[] {
  const only = (here: Ledger, there: Ledger, what: string): Line[] =>
    Object.entries(here.locks)
      .filter(([key, { holder }]) => there.locks[key]?.holder !== holder)
      .map(([, { stack, holder }]) => ({ stack, what, ...whose(holder) }));
  const queued = after.queue.flatMap(({ holder, wants }) => {
    const earlier = before.queue.find((waiter) => waiter.holder === holder)?.wants ?? {};
    const added = Object.entries(wants).filter(([key]) => !(key in earlier) && after.locks[key]?.holder !== holder);
    return added.map(([, stack]) => ({ stack, what: "queued", ...whose(holder) }));
  });
  return [...only(before, after, "released"), ...only(after, before, "locked"), ...queued];
}
