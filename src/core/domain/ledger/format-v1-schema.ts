// Format 1 of the ledger's `state.json`, as users' repositories hold it. It is frozen: it shares no schema with the
// rest of planlock, and gets no new field. It keeps every kind of change in a pull request's shape.
import * as z from "zod";

const [text, number, flag] = [z.string(), z.number(), z.boolean()];
const texts = z.array(text);
const mapOf = <Value extends z.ZodType>(value: Value) => z.record(text, value);

const Job = z.object({ run: number, attempt: number, job: text, runner: text });
const File = z.object({ run: number, artifact: number, file: text, sha256: text });
const Lease = z.object({ job: Job, since: number });
const Outcome = z.enum(["applied", "failed", "interrupted"]);
const Counts = z.record(
  z.enum(["create", "update", "replace", "delete", "import", "move", "forget", "outputs", "invoke"]),
  z.int().nonnegative(),
);

const Problem = z.object({ cause: text, remedy: text });
export type ProblemV1 = z.infer<typeof Problem>;

export const PlanV1 = z.object({
  outcome: z.enum(["changes", "empty", "errored"]),
  head: text,
  base: text,
  inputs: text,
  variables: text.optional(),
  counters: mapOf(number),
  expires: number,
  counts: Counts.optional(),
  summary: text.optional(),
  fingerprint: text.optional(),
  identity: text.optional(),
  report: File,
  bundle: File.optional(),
  speculative: z.enum(["no-key", "draft", "waiting", "on-merge"]).optional(),
  vouches: text.optional(),
  denied: flag.optional(),
  safe: flag.optional(),
  volatile: flag.optional(),
  needs: texts.optional(),
  used: z.enum(["claimed", "rolled-back", ...Outcome.options]).optional(),
});
export type PlanV1 = z.infer<typeof PlanV1>;

const Stack = z.object({
  name: text,
  key: text,
  inputs: text,
  baseInputs: texts,
  dependsOn: texts,
  upstream: texts,
  presence: z.enum(["present", "deleted", "stranded"]),
  autoplan: flag,
  after: texts.optional(),
  job: text.optional(),
  environment: text.optional(),
  from: text.optional(),
  planning: z.object({ ticket: text, job: Job }).optional(),
  plan: PlanV1.optional(),
  shown: z
    .object({ fingerprint: text, report: File, since: number.optional(), tried: flag, approvers: texts.optional() })
    .optional(),
  fate: z.enum(["destroy", "abandon"]).optional(),
  flags: texts.optional(),
});
export type StackV1 = z.infer<typeof Stack>;

const Attempt = z.object({
  stack: text,
  plan: text,
  counts: Counts.optional(),
  head: text,
  by: text,
  approvers: texts,
  exception: text.optional(),
  job: Job,
  at: number,
});

const Change = z.object({
  state: z.enum(["open", "closed", "merged"]),
  version: number,
  author: text,
  draft: flag,
  head: text,
  headRef: text,
  base: text,
  baseRef: text,
  scope: z.object({ workingDirectory: text.optional(), workspace: text.optional() }),
  mode: z.enum(["after-merge", "train"]).optional(),
  seat: z
    .object({ state: z.enum(["waiting", "held", "applied"]), place: number, by: text, plans: text, holds: number })
    .optional(),
  order: z.object({ by: text, stacks: texts, wave: texts, run: number }).optional(),
  visited: texts.optional(),
  riders: z.array(z.object({ holder: text, head: text })).optional(),
  sandbox: z.object({ stacks: texts, expires: number }).optional(),
  surveyed: text.optional(),
  authors: texts.optional(),
  outstanding: z.array(Problem).optional(),
  delivery: z
    .object({ commit: text, by: text, stage: z.enum(["queued", "reached", "done"]), from: text.optional() })
    .optional(),
  worker: Lease.optional(),
  clash: flag.optional(),
  diff: z.object({ digest: text, by: text, since: number.optional() }),
  problem: Problem.optional(),
  stacks: z.array(Stack),
  history: z.array(Attempt.extend({ outcome: Outcome, undoes: z.literal(true).optional() })),
  activeAt: number,
  warnedAt: number.optional(),
  cycle: texts.optional(),
  closedAt: number.optional(),
  left: z.object({ dirty: flag, outstanding: texts }).optional(),
});
export type ChangeV1 = z.infer<typeof Change>;

const Lock = z.object({
  holder: text,
  stack: text,
  since: number,
  dirty: z
    .object({
      head: text,
      base: text,
      baseRef: text,
      touched: texts,
      good: text.optional(),
      applied: z.array(File).optional(),
      rolledBack: number.optional(),
      matches: text.optional(),
    })
    .optional(),
  claim: Attempt.extend({ id: text, holder: text, inputs: text }).optional(),
});

const State = z.object({
  applies: number,
  identity: text.optional(),
  lastGood: text.optional(),
  planTime: number.optional(),
  unproven: flag.optional(),
  runs: z.object({ stack: text, commit: text, at: number, outcome: Outcome }).optional(),
  unsaved: z.object({ lineage: text, serial: number, stored: File.optional() }).optional(),
});

const Figures = z.object({
  appliedAt: number.optional(),
  matched: z.object({ inputs: text, commit: text.optional() }).optional(),
  waits: z.array(z.object({ at: number, ms: number })).optional(),
});

const Drift = z.object({
  checkedAt: number,
  scope: text,
  refreshOnly: flag,
  found: z
    .object({
      class: z.enum(["drifted", "unapplied"]),
      since: number,
      seenAt: number,
      head: text,
      marks: texts,
      sameCode: flag,
      report: File,
      refreshOnly: flag,
      fingerprint: text.optional(),
      approvers: texts,
    })
    .optional(),
  failingSince: number.optional(),
  mended: mapOf(number),
});

const Task = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("wake"), next: z.literal("layer").optional() }),
  z.object({ kind: z.literal("warn-idle"), until: number }),
  z.object({ kind: z.literal("tell-requeued") }),
  z.object({ kind: z.literal("tell-rider"), heading: text, problems: z.array(Problem) }),
  z.object({
    kind: z.literal("record-deployment"),
    environment: text,
    commit: text,
    stacks: texts,
    outcome: Outcome,
    run: number,
  }),
  z.object({ kind: z.literal("tell-interrupted"), stacks: texts, run: number }),
  z.object({ kind: z.literal("report-dirty"), stacks: texts, merged: flag }),
  z.object({ kind: z.literal("resolve-dirty") }),
  z.object({ kind: z.literal("report-outstanding"), stacks: texts }),
  z.object({ kind: z.literal("report-forced"), stacks: texts, by: text, reason: text }),
]);
export type TaskV1 = z.infer<typeof Task>;

export const LedgerV1 = z.object({
  format: z.literal(1),
  sequence: number,
  recent: texts,
  freeze: z.object({ by: text, reason: text, at: number }).optional(),
  locks: mapOf(Lock),
  queue: z.array(z.object({ holder: text, wants: mapOf(text), since: number })),
  records: mapOf(number),
  states: mapOf(State),
  figures: mapOf(Figures).optional(),
  drift: mapOf(Drift).optional(),
  branches: mapOf(z.object({ at: text, worker: Lease.optional(), again: flag.optional(), called: flag.optional() })),
  pulls: z.record(z.string().regex(/^(#\d+$|sandbox:#\d+$|(branch|train|rollback):.|drift:[^:]+:.)/s), Change),
  gone: z.array(z.object({ holder: text, version: number })),
  errands: z.array(z.object({ id: text, holder: text, run: number, at: number, task: Task })),
});
export type LedgerV1 = z.infer<typeof LedgerV1>;
