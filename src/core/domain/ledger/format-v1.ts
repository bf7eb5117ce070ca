// Format 1 of the ledger's `state.json`. Users' repositories hold it, so no stored name may change.
// It keeps every kind of change in a pull request's shape, and this is the only file that knows that shape.
import * as z from "zod";
import { documentIn } from "../json-document.js";
import type { Problem } from "../problem.js";
import { UserError } from "../user-error.js";
import { hasIssue, type Change, type ChangeBase } from "./change.js";
import { KnownDrift, Stats } from "./drift-state.js";
import type { Event } from "./events.js";
import { changeIdOf, type Holder } from "./holder.js";
import { HolderText, Lease, Time } from "./references.js";
import { PastAttempt, PlanRecord, StackRecord } from "./stack-record.js";
import { Branch, Lock, OutboxTask, Override, State, Task, Waiter, type Ledger } from "./state.js";

const FORMAT = 1;

const texts = z.array(z.string());

export const StoredPlan = PlanRecord.omit({ freshAtHead: true }).extend({ vouches: z.string().optional() });
type StoredPlan = z.infer<typeof StoredPlan>;

export const decodePlan = ({ vouches, ...rest }: StoredPlan): PlanRecord => ({ ...rest, freshAtHead: vouches });
export const encodePlan = ({ freshAtHead, ...rest }: PlanRecord): StoredPlan => ({ ...rest, vouches: freshAtHead });

const StoredProblem = z.object({ cause: z.string(), remedy: z.string() });
type StoredProblem = z.infer<typeof StoredProblem>;

const decodeProblem = ({ cause, remedy }: StoredProblem): Problem => (remedy ? { cause, remedy } : { cause });
const encodeProblem = ({ cause, remedy = "" }: Problem): StoredProblem => ({ cause, remedy });

const STAGES = { queued: "waiting", reached: "taken", done: "done" } as const;
const STORED_STAGES = { waiting: "queued", taken: "reached", done: "done" } as const;

const StoredChange = z.object({
  state: z.enum(["open", "closed", "merged"]),
  version: Time,
  author: z.string(),
  draft: z.boolean(),
  head: z.string(),
  headRef: z.string(),
  base: z.string(),
  baseRef: z.string(),
  scope: z.object({ workingDirectory: z.string().optional(), workspace: z.string().optional() }),
  mode: z.enum(["after-merge", "train"]).optional(),
  seat: z
    .object({
      state: z.enum(["waiting", "held", "applied"]),
      place: z.number(),
      by: z.string(),
      plans: z.string(),
      holds: z.number(),
    })
    .optional(),
  order: z.object({ by: z.string(), stacks: texts, wave: texts, run: z.number() }).optional(),
  visited: texts.optional(),
  riders: z.array(z.object({ holder: HolderText, head: z.string() })).optional(),
  sandbox: z.object({ stacks: texts, expires: Time }).optional(),
  surveyed: z.string().optional(),
  authors: texts.optional(),
  outstanding: z.array(StoredProblem).optional(),
  delivery: z
    .object({
      commit: z.string(),
      by: z.string(),
      stage: z.enum(["queued", "reached", "done"]),
      from: z.string().optional(),
    })
    .optional(),
  worker: Lease.optional(),
  clash: z.boolean().optional(),
  diff: z.object({ digest: z.string(), by: z.string(), since: Time.optional() }),
  problem: StoredProblem.optional(),
  stacks: z.array(StackRecord.extend({ plan: StoredPlan.optional() })),
  history: z.array(PastAttempt),
  activeAt: Time,
  warnedAt: Time.optional(),
  cycle: z.array(HolderText).optional(),
  closedAt: Time.optional(),
  left: z.object({ dirty: z.boolean(), outstanding: texts }).optional(),
});
type StoredChange = z.infer<typeof StoredChange>;

/** The fields that every kind has, under the same names in memory and in store. */
function sharedBy(change: Omit<ChangeBase, "problem" | "stacks">) {
  const { state, version, head, headRef, base, baseRef, scope, history, activeAt, cycle, closedAt } = change;
  return { state, version, head, headRef, base, baseRef, scope, history, activeAt, cycle, closedAt };
}

function decodeChange(stored: StoredChange, holder: Holder): Change {
  const base: ChangeBase = {
    ...sharedBy(stored),
    problem: stored.problem && decodeProblem(stored.problem),
    stacks: stored.stacks.map(({ plan, ...rest }) => ({ ...rest, plan: plan && decodePlan(plan) })),
  };
  const { authors } = stored;
  const outstanding = stored.outstanding?.map(decodeProblem);
  const kind = changeIdOf(holder)?.kind;
  switch (kind) {
    case "pull-request": {
      const { author, draft, diff, mode, clash, warnedAt, seat, delivery, order, left } = stored;
      return {
        ...{ kind, ...base, author, draft, diff, mode, clash, warnedAt, trainEntry: seat, leftovers: left },
        merge: delivery && { ...delivery, stage: STAGES[delivery.stage] },
        layeredApply: order && { by: order.by, stacks: order.stacks, layer: order.wave, run: order.run },
      };
    }
    case "branch":
      return { kind, ...base, authors, outstanding, lastDiscovered: stored.surveyed, environmentsDone: stored.visited };
    case "train":
      return { kind, ...base, authors, outstanding, members: stored.riders ?? [] };
    case "rollback":
      return { kind, ...base, authors };
    case "sandbox":
      return { kind, ...base, outstanding, spec: stored.sandbox, authors: stored.author ? [stored.author] : undefined };
    case "drift":
      return { kind, ...base, authors, lease: stored.worker };
    case undefined:
      throw damaged(`${holder} names no change`);
  }
}

function encodeChange(change: Change): StoredChange {
  const base = {
    ...sharedBy(change),
    problem: change.problem && encodeProblem(change.problem),
    stacks: change.stacks.map(({ plan, ...rest }) => ({ ...rest, plan: plan && encodePlan(plan) })),
    outstanding: hasIssue(change) ? change.outstanding?.map(encodeProblem) : undefined,
    // The format requires a pull request's fields of every kind.
    ...{ author: "", draft: false, diff: { digest: "", by: "" } },
  };
  switch (change.kind) {
    case "pull-request": {
      const { author, draft, diff, mode, clash, warnedAt, trainEntry, merge, layeredApply: apply, leftovers } = change;
      return {
        ...{ ...base, author, draft, diff, mode, clash, warnedAt, seat: trainEntry, left: leftovers },
        delivery: merge && { ...merge, stage: STORED_STAGES[merge.stage] },
        order: apply && { by: apply.by, stacks: apply.stacks, wave: apply.layer, run: apply.run },
      };
    }
    case "branch":
      return { ...base, authors: change.authors, surveyed: change.lastDiscovered, visited: change.environmentsDone };
    case "train":
      return { ...base, authors: change.authors, riders: change.members.length > 0 ? change.members : undefined };
    case "rollback":
      return { ...base, authors: change.authors };
    case "sandbox": {
      const [author = ""] = change.authors ?? [];
      return { ...base, author, diff: { digest: "", by: author }, sandbox: change.spec };
    }
    case "drift":
      return { ...base, authors: change.authors, worker: change.lease };
  }
}

const StoredTask = z.union([
  z.object({ kind: z.literal("tell-rider"), heading: z.string(), problems: z.array(StoredProblem) }),
  Task,
]);
type StoredTask = z.infer<typeof StoredTask>;

const decodeTask = (task: StoredTask): Task =>
  task.kind === "tell-rider" ? { ...task, kind: "tell-member", problems: task.problems.map(decodeProblem) } : task;
const encodeTask = (task: Task): StoredTask =>
  task.kind === "tell-member" ? { ...task, kind: "tell-rider", problems: task.problems.map(encodeProblem) } : task;

const StoredLedger = z.object({
  format: z.literal(FORMAT),
  sequence: z.number(),
  recent: texts,
  freeze: Override.optional(),
  locks: z.record(z.string(), Lock),
  queue: z.array(Waiter),
  records: z.record(HolderText, z.number()),
  states: z.record(z.string(), State.omit({ lastApplyIncomplete: true }).extend({ unproven: z.boolean().optional() })),
  figures: z.record(z.string(), Stats).optional(),
  drift: z.record(HolderText, KnownDrift).optional(),
  branches: z.record(z.string(), Branch.omit({ lease: true }).extend({ worker: Lease.optional() })),
  pulls: z.record(HolderText, StoredChange),
  gone: z.array(z.object({ holder: HolderText, version: Time })),
  errands: z.array(OutboxTask.extend({ task: StoredTask })),
});
type StoredLedger = z.infer<typeof StoredLedger>;

const mapValues = <From, To>(map: Record<string, From>, convert: (value: From, key: string) => To) =>
  Object.fromEntries(Object.entries(map).map(([key, value]) => [key, convert(value, key)]));

function decode({ format: _, records, states, figures, branches, pulls, errands, ...rest }: StoredLedger): Ledger {
  return {
    ...rest,
    lockRecords: records,
    states: mapValues(states, ({ unproven, ...state }) => ({ ...state, lastApplyIncomplete: unproven })),
    stats: figures,
    branches: mapValues(branches, ({ worker, ...branch }) => ({ ...branch, lease: worker })),
    changes: mapValues(pulls, decodeChange),
    outbox: errands.map((errand) => ({ ...errand, task: decodeTask(errand.task) })),
  };
}

function encode({ lockRecords, states, stats, branches, changes, outbox, ...rest }: Ledger): StoredLedger {
  return {
    format: FORMAT,
    ...rest,
    records: lockRecords,
    states: mapValues(states, ({ lastApplyIncomplete, ...state }) => ({ ...state, unproven: lastApplyIncomplete })),
    figures: stats,
    branches: mapValues(branches, ({ lease, ...branch }) => ({ ...branch, worker: lease })),
    pulls: mapValues(changes, encodeChange),
    errands: outbox.map((due) => ({ ...due, task: encodeTask(due.task) })),
  };
}

export const serialiseLedger = (ledger: Ledger): string => `${JSON.stringify(encode(ledger))}\n`;

export function parseLedger(text: string): Ledger {
  const json = documentIn(text);
  const { data: header } = z.object({ format: z.number() }).safeParse(json);
  if (header && header.format > FORMAT) {
    throw new UserError(
      `The ledger has format ${header.format}, and this version of planlock knows format ${FORMAT}.`,
      "Use the newer version of planlock that wrote it, in every workflow and branch.",
    );
  }
  const { data, error } = StoredLedger.safeParse(json);
  if (!data) throw damaged(error);
  return decode(data);
}

const damaged = (cause: unknown) =>
  new UserError(
    "The ledger's `state.json` is damaged, so nothing is known about locks.",
    "Push its last good commit back to the ledger's ref, or delete the ref and run `planlock rebuild --reason WHY`.",
    { cause },
  );

/** The names under which the ledger's log has these events. Any other event is logged by its kind. */
export const LOGGED_AS: Partial<Record<Event["kind"], string>> = {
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
