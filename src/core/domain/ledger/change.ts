// The seven reasons for which planlock changes infrastructure. The ledger keeps one change for each holder.
import * as z from "zod";
import { AskedOptions } from "../plan/options.js";
import type { Holder } from "./holder.js";
import { HolderText, Lease, Scope, Time } from "./references.js";
import { Refusal } from "./refusal.js";
import { Effect } from "./scopes.js";
import { PastAttempt, StackRecord } from "./stack-record.js";

const names = z.array(z.string());

/** The fields that every kind of change has. */
const ChangeBase = z.object({
  /** Only a pull request is ever `merged`. */
  state: z.enum(["open", "closed", "merged"]),
  /**
   * Orders the observations of racing runs: GitHub's `updated_at` where there is a pull request, or else the ledger's
   * sequence.
   */
  version: z.number(),
  head: z.string(),
  headRef: z.string(),
  base: z.string(),
  baseRef: z.string(),
  scope: Scope,
  /** Why the affected stacks could not be worked out. */
  problem: Refusal.optional(),
  /** In dependency order. */
  stacks: z.array(StackRecord),
  history: z.array(PastAttempt),
  activeAt: Time,
  /** The wait cycle that the last request for locks would have closed. */
  cycle: z.array(HolderText).optional(),
  closedAt: Time.optional(),
});
export type ChangeBase = z.infer<typeof ChangeBase>;

/** A pull request's place in the line for the train. The place holds only for one head and its plans. */
const TrainEntry = z.object({
  state: z.enum(["waiting", "held", "applied"]),
  place: z.number(),
  by: z.string(),
  /** A digest of the plans that were approved. */
  plans: z.string(),
  /** How often the pull request has been held back. */
  holds: z.number(),
});
export type TrainEntry = z.infer<typeof TrainEntry>;

/** How far the apply of a merged pull request has got. */
const Merge = z.object({
  commit: z.string(),
  by: z.string(),
  /** `taken` means that the branch's change includes the merge. */
  stage: z.enum(["waiting", "taken", "done"]),
  /** The commit at which the branch's change stood before it took the merge. */
  from: z.string().optional(),
});
export type Merge = z.infer<typeof Merge>;

const PullRequestChange = ChangeBase.extend({
  kind: z.literal("pull-request"),
  author: z.string(),
  draft: z.boolean(),
  fork: z.literal(true).optional(),
  /** The pull request's own diff: who last changed it, and when it was first published. */
  diff: z.object({
    digest: z.string(),
    by: z.string(),
    since: Time.optional(),
    /** The head that brought this diff, while GitHub has yet to list who pushed it. Until then `by` is a guess. */
    unlisted: z.string().optional(),
    /** The latest heads that had this diff. Absent where an earlier release recorded the diff. */
    heads: z.array(z.string()).optional(),
  }),
  /** Set where the pull request is only reviewed, and its merge or a train applies it. */
  mode: z.enum(["after-merge", "train"]).optional(),
  trainEntry: TrainEntry.optional(),
  merge: Merge.optional(),
  /** With split jobs, an apply command takes a run for each layer. `run` was given the stacks of `layer`. */
  layeredApply: z.object({ by: z.string(), stacks: names, layer: names, run: z.number() }).optional(),
  /** Set by breaking glass on these `stacks`. Only they need locks, and their first claim skips the others. */
  hotfix: z.object({ stacks: names, skipped: names.optional() }).optional(),
  /** Its latest wake-up is only to make outdated forecasts again. */
  wokenForForecasts: z.literal(true).optional(),
  /** What this head, on this base, does to each other scope. */
  effects: z.array(Effect).optional(),
  /** For a pull request into another branch: the commit of the default branch whose rules it was judged by. */
  ruledAt: z.string().optional(),
  /** The latest run that GitHub started for this head, and a digest of its job's inputs. */
  startedWith: z
    .object({
      run: z.number(),
      inputs: z.string(),
      /** The pull request has edited those inputs. */
      isEdit: z.literal(true).optional(),
      /** A stack to which that edit gives another state. It is noted before a new base replaces the records that show it. */
      redirected: z.string().optional(),
    })
    .optional(),
  /** Set when two jobs of one run had different inputs, and were taken for one edited scope. */
  clash: z.boolean().optional(),
  /** When the pull request was warned that it is idle while others wait. */
  warnedAt: Time.optional(),
  /** What the pull request left behind when it closed, once that has been reported. */
  leftovers: z.object({ dirty: z.boolean(), outstanding: names }).optional(),
});
export type PullRequestChange = z.infer<typeof PullRequestChange>;

const AuthoredChange = ChangeBase.extend({
  /** Who wrote the code, and so may not approve it. Absent where that is not known, or nothing is approved. */
  authors: names.optional(),
});

const ChangeWithIssue = AuthoredChange.extend({
  /** Why the change could not be applied in full. While this is set, an issue says so. */
  outstanding: z.array(Refusal).optional(),
  /** The head at which receivers were told of that. */
  notified: z.string().optional(),
});

/** The commits that have been merged into a branch and are not applied yet. */
const BranchChange = ChangeWithIssue.extend({
  kind: z.literal("branch"),
  /** While the head has a problem: the last commit whose stacks could be worked out. */
  lastDiscovered: z.string().optional(),
  /** GitHub has yet to list who pushed some commit after this one, so `authors` may lack somebody. */
  unlistedAfter: z.string().optional(),
  /** With split jobs: the GitHub environments whose jobs have done all that they could for now. */
  environmentsDone: names.optional(),
  /** The latest run in which a job left stacks to the run's other jobs. */
  leftToRun: z.number().optional(),
  /** The stacks that no job of such a run took. */
  withoutJob: names.optional(),
});
export type BranchChange = z.infer<typeof BranchChange>;

const Member = z.object({ holder: HolderText, head: z.string() });
export type Member = z.infer<typeof Member>;

/** Pull requests that are applied together, and then merged. */
const TrainChange = ChangeWithIssue.extend({
  kind: z.literal("train"),
  /** In the order of merging. Empty in a ledger that was rebuilt. */
  members: z.array(Member),
});
export type TrainChange = z.infer<typeof TrainChange>;

/** Undoes another holder's applies, under that holder's locks. */
const RollbackChange = AuthoredChange.extend({
  kind: z.literal("rollback"),
  /** Nobody asked for it, so its `authors` are those of the change that failed. */
  unasked: z.boolean().optional(),
});
export type RollbackChange = z.infer<typeof RollbackChange>;

const SandboxSpec = z.object({
  /** The stacks to copy, by their own names. Any other copy is destroyed. */
  stacks: names,
  expires: Time,
});
export type SandboxSpec = z.infer<typeof SandboxSpec>;

/** A pull request's own copies of stacks. */
const SandboxChange = ChangeWithIssue.extend({
  kind: z.literal("sandbox"),
  /** Absent in a ledger that was rebuilt. */
  spec: SandboxSpec.optional(),
});
export type SandboxChange = z.infer<typeof SandboxChange>;

/** The apply of the plan on a drift issue. It is open only while a job works on it, and it never queues. */
const DriftChange = AuthoredChange.extend({ kind: z.literal("drift"), lease: Lease.optional() });
export type DriftChange = z.infer<typeof DriftChange>;

export const RunSpec = z.object({
  stacks: names,
  options: AskedOptions.optional(),
  /** The run parks its stacks. */
  destroy: z.literal(true).optional(),
  /** The stacks that it was to park as well, and gave up halfway. */
  leftUp: names.optional(),
  /** Who asked for it. Absent for a schedule's run, and in a ledger that was rebuilt. */
  by: z.string().optional(),
  scheduled: z.literal(true).optional(),
  /** The parked commit that a schedule restores. Any other run plans its branch's tip. */
  commit: z.string().optional(),
  /** The run keeps its locks while its plans wait for an approval. */
  locksOnPlan: z.literal(true).optional(),
  /** Other scheduled stacks wait for these, so a sweep follows the run. */
  isAwaited: z.literal(true).optional(),
});
export type RunSpec = z.infer<typeof RunSpec>;

/** Stacks of a deployed branch that are planned without a pull request: by `planlock run`, or by a schedule. */
const RunChange = ChangeWithIssue.extend({
  kind: z.literal("run"),
  spec: RunSpec,
  /** The stacks that it has finished. They have left the run, since others may change them from then on. */
  done: names.optional(),
  /** The number of its issue, by which people know it. */
  issue: z.number().optional(),
});
export type RunChange = z.infer<typeof RunChange>;

export const Change = z.discriminatedUnion("kind", [
  PullRequestChange,
  BranchChange,
  TrainChange,
  RollbackChange,
  SandboxChange,
  DriftChange,
  RunChange,
]);
export type Change = z.infer<typeof Change>;

/** `change` if it is of that kind. */
export const ofKind = <Any extends { kind: string }, Kind extends Any["kind"]>(change: Any | undefined, kind: Kind) =>
  change?.kind === kind ? (change as Extract<Any, { kind: Kind }>) : undefined;

type Changes = Readonly<{ changes: Record<Holder, Change> }>;

export const pullAt = ({ changes }: Changes, holder: Holder): PullRequestChange | undefined =>
  ofKind(changes[holder], "pull-request");

export const pullsIn = ({ changes }: Changes): [Holder, PullRequestChange][] =>
  Object.entries(changes).flatMap(([holder, change]) => (change.kind === "pull-request" ? [[holder, change]] : []));

/** Whether this kind of change gets an issue while part of it is outstanding. */
export const hasIssue = <Any extends Pick<Change, "kind">>(
  change: Any,
): change is Extract<Any, { kind: "branch" | "train" | "sandbox" | "run" }> =>
  change.kind === "branch" || change.kind === "train" || change.kind === "sandbox" || change.kind === "run";

/** The people whose approval of the change does not count. */
export function authorsOf(change: Change): string[] {
  if (change.kind === "pull-request") return [...new Set([change.author, change.diff.by])];
  return change.authors ?? [];
}

/** Why nothing of a change can be planned or applied. */
export const problemOf = (change: Pick<PullRequestChange, "problem" | "clash">): Refusal | undefined =>
  change.clash ? { kind: "scopes-clash" } : change.problem;

/** The outstanding refusal that makes the usual advice for a change's stacks useless. */
export const obstacleOf = (change: { kind: Change["kind"]; outstanding?: Refusal[] }): Refusal | undefined =>
  change.outstanding?.find(({ kind }) => kind === "train-overtaken" || kind === "half-parked");

/** The value of a pull request's `mode` field under the configured mode. */
export const pullModeOf = (mode: "before-merge" | "after-merge" | "train"): PullRequestChange["mode"] =>
  mode === "before-merge" ? undefined : mode;
