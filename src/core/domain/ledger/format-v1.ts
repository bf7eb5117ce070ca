// Migrates a ledger from format 1. Nothing writes that format any more.
import { combined } from "../plan/options.js";
import type { Problem } from "../problem.js";
import type { Change, ChangeBase } from "./change.js";
import type { ChangeV1, LedgerV1, PlanV1, ProblemV1, StackV1, TaskV1 } from "./format-v1-schema.js";
import { changeIdOf, type Holder } from "./holder.js";
import type { Refusal } from "./refusal.js";
import type { Exception, PlanRecord, StackRecord } from "./stack-record.js";
import type { Ledger, Task } from "./state.js";

const mapValues = <From, To>(map: Record<string, From>, convert: (value: From, key: string) => To) =>
  Object.fromEntries(Object.entries(map).map(([key, value]) => [key, convert(value, key)]));

export function migrateLedger(stored: LedgerV1): Ledger {
  const { format: _, locks, records, states, figures, branches, pulls, errands, ...rest } = stored;
  return {
    ...rest,
    migrated: true,
    locks: mapValues(locks, ({ claim, ...lock }) => ({ ...lock, claim: claim && migrateAttempt(claim) })),
    lockRecords: records,
    states: mapValues(states, ({ unproven, ...state }) => ({ ...state, lastApplyIncomplete: unproven })),
    stats: figures,
    branches: mapValues(branches, ({ worker, ...branch }) => ({ ...branch, lease: worker })),
    changes: mapValues(pulls, migrateChange),
    outbox: errands.map((errand) => ({ ...errand, task: migrateTask(errand.task) })),
  };
}

const STAGES = { queued: "waiting", reached: "taken", done: "done" } as const;

function migrateChange(stored: ChangeV1, holder: Holder): Change {
  const { state, version, head, headRef, base, baseRef, scope, activeAt, cycle, closedAt, authors } = stored;
  const common: ChangeBase = {
    ...{ state, version, head, headRef, base, baseRef, scope, activeAt, cycle, closedAt },
    problem: stored.problem && asRefusal(stored.problem),
    stacks: stored.stacks.map(migrateStack),
    history: stored.history.map(migrateAttempt),
  };
  const outstanding = stored.outstanding?.map(asRefusal);
  const kind = changeIdOf(holder)?.kind;
  switch (kind) {
    case "pull-request": {
      const { author, draft, diff, mode, clash, warnedAt, seat, delivery, order, left } = stored;
      return {
        ...{ kind, ...common, author, draft, diff, mode, clash, warnedAt, trainEntry: seat, leftovers: left },
        merge: delivery && { ...delivery, stage: STAGES[delivery.stage] },
        layeredApply: order && { by: order.by, stacks: order.stacks, layer: order.wave, run: order.run },
      };
    }
    case "branch":
      return {
        kind,
        ...common,
        authors,
        outstanding,
        lastDiscovered: stored.surveyed,
        environmentsDone: stored.visited,
      };
    case "train":
      return { kind, ...common, authors, outstanding, members: stored.riders ?? [] };
    case "rollback":
      return { kind, ...common, authors };
    case "sandbox":
      return {
        kind,
        ...common,
        outstanding,
        spec: stored.sandbox,
        authors: stored.author ? [stored.author] : undefined,
      };
    case "drift":
      return { kind, ...common, authors, lease: stored.worker };
    case "run":
    case undefined:
      throw new Error(`Format 1's schema let ${holder} pass as a holder`);
  }
}

function migrateStack({ plan, flags = [], ...rest }: StackV1): StackRecord {
  const given = (name: string) => flags.flatMap((flag) => (flag.startsWith(name) ? flag.slice(name.length) : []));
  const asked = {
    replace: given("-replace="),
    target: given("-target="),
    refreshOnly: flags.includes("-refresh-only"),
  };
  return { ...rest, plan: plan && migratePlan(plan), options: combined([asked]) };
}

const migrateAttempt = <Attempt extends { exception?: string }>({ exception, ...rest }: Attempt) => ({
  ...rest,
  exception: exception === undefined ? undefined : migrateException(exception),
});

function migrateException(words: string): Exception {
  if (words === "sandbox" || words === "rollback") return { kind: words };
  if (words === "safe rollback") return { kind: "safe-rollback" };
  return { kind: "break-glass", reason: words.replace(/^break-glass: /, "") };
}

export const migratePlan = ({ vouches, ...rest }: PlanV1): PlanRecord => ({ ...rest, freshAtHead: vouches });

const migrateProblem = ({ cause, remedy }: ProblemV1): Problem => (remedy ? { cause, remedy } : { cause });

/** Format 1 has sentences, which stay text. */
const asRefusal = (problem: ProblemV1): Refusal => ({ kind: "problem", problem: migrateProblem(problem) });

function migrateTask(task: TaskV1): Task {
  if (task.kind !== "tell-rider") return task;
  // The last sentence says what happens next, which now follows from the state.
  const reasons = task.problems.slice(0, -1).map(asRefusal);
  return { kind: "tell-member", state: task.heading === "Held back" ? "held" : "removed", reasons };
}
