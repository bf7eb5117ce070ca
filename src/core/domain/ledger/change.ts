// What the ledger keeps of one holder's change: its stacks, their plans, and its applies.
import * as z from "zod";
import { Counts } from "../plan/counts.js";
import { Problem } from "../problem.js";
import { Lease } from "./drift-state.js";
import { HolderText, Job, StoredFile, Time } from "./references.js";

export const Outcome = z.enum(["applied", "failed", "interrupted"]);
export type ApplyOutcome = z.infer<typeof Outcome>;

export const PlanRecord = z.object({
  outcome: z.enum(["changes", "empty", "errored"]),
  head: z.string(),
  base: z.string(),
  inputs: z.string(),
  /** A keyed digest of the `TF_VAR_*` values. */
  variables: z.string().optional(),
  /** The apply counters of its own and its upstream states when it began. */
  counters: z.record(z.string(), z.number()),
  expires: Time,
  counts: Counts.optional(),
  /** A digest of the summary that reviewers are shown. */
  summary: z.string().optional(),
  fingerprint: z.string().optional(),
  /** The backend identity seen after `init`. */
  identity: z.string().optional(),
  report: StoredFile,
  bundle: StoredFile.optional(),
  /** Why a plan with changes has no bundle. */
  speculative: z.enum(["no-key", "draft", "waiting", "on-merge"]).optional(),
  /** The newest head whose own files it was fresh for. After that, only the base can have made it stale. */
  vouches: z.string().optional(),
  denied: z.boolean().optional(),
  /** Set on a rollback that only undoes what its holder applied. */
  safe: z.boolean().optional(),
  /** It holds a volatile variable or a credential from a data source, which is of no use to another job. */
  volatile: z.boolean().optional(),
  /** The approvals that it needs, in words, unless that is the default of any one. */
  needs: z.array(z.string()).optional(),
  used: z.enum(["claimed", "rolled-back", ...Outcome.options]).optional(),
});
export type PlanRecord = z.infer<typeof PlanRecord>;

/** An affected stack, as git shows it. */
const AffectedStack = z.object({
  name: z.string(),
  key: z.string(),
  inputs: z.string(),
  /** The inputs digests at which the base branch agrees with the state. */
  baseInputs: z.array(z.string()),
  dependsOn: z.array(z.string()),
  /** The lock keys of every stack that it depends on, affected or not. */
  upstream: z.array(z.string()),
  /** `stranded` is a dirty stack that belongs to an earlier base of the pull request. */
  presence: z.enum(["present", "deleted", "stranded"]),
  autoplan: z.boolean(),
  /** The environments that come before it. */
  after: z.array(z.string()).optional(),
  /** The GitHub environment of its jobs, where they are split. */
  job: z.string().optional(),
  /** The name of its GitHub deployments. */
  environment: z.string().optional(),
  /** The commit that it is changed from. */
  from: z.string().optional(),
});
export type AffectedStack = z.infer<typeof AffectedStack>;

const StackRecord = AffectedStack.extend({
  /** The run whose plan is awaited. A result with another ticket has been superseded. */
  planning: z.object({ ticket: z.string(), job: Job }).optional(),
  plan: PlanRecord.optional(),
  /** What reviewers are being shown, and since when. It outlives the plan, so an equal one keeps its approvals. */
  shown: z
    .object({
      fingerprint: z.string(),
      report: StoredFile,
      since: Time.optional(),
      tried: z.boolean(),
      /** Those who approved it by its id, where there is no pull request to review. */
      approvers: z.array(z.string()).optional(),
    })
    .optional(),
  /** What was decided for a deleted stack. */
  fate: z.enum(["destroy", "abandon"]).optional(),
  /** The `-replace` and `-target` that a command asked for. */
  flags: z.array(z.string()).optional(),
});
export type StackRecord = z.infer<typeof StackRecord>;

export const Attempt = z.object({
  stack: z.string(),
  plan: z.string(),
  counts: Counts.optional(),
  head: z.string(),
  by: z.string(),
  approvers: z.array(z.string()),
  /** Why it needed no approval. */
  exception: z.string().optional(),
  job: Job,
  at: Time,
});

/** The action inputs that decide which stacks a run sees. */
const Scope = z.object({ workingDirectory: z.string().optional(), workspace: z.string().optional() });
export type Scope = z.infer<typeof Scope>;

/** A pull request's place in the line for the train. It is for one head, and for the plans that it had then. */
const Ticket = z.object({
  state: z.enum(["waiting", "held", "applied"]),
  place: z.number(),
  by: z.string(),
  plans: z.string(),
  /** How often it has been held back. */
  holds: z.number(),
});

/** What a holder is changing. Most holders are pull requests, and the others are kept in the same shape. */
export const Pull = z.object({
  state: z.enum(["open", "closed", "merged"]),
  /** GitHub's `updated_at`, which orders what racing runs saw. */
  version: Time,
  author: z.string(),
  draft: z.boolean(),
  head: z.string(),
  headRef: z.string(),
  base: z.string(),
  baseRef: z.string(),
  scope: Scope,
  /** Set where the pull request is reviewed, and something else applies it. */
  mode: z.enum(["after-merge", "train"]).optional(),
  seat: Ticket.optional(),
  /** With split jobs: an apply command that goes on, a run for each layer. `wave` is what `run` was given. */
  order: z
    .object({ by: z.string(), stacks: z.array(z.string()), wave: z.array(z.string()), run: z.number() })
    .optional(),
  /** With split jobs: the GitHub environments whose jobs have done all that they could for now. */
  visited: z.array(z.string()).optional(),
  /** The pull requests of a train, in order. */
  riders: z.array(z.object({ holder: HolderText, head: z.string() })).optional(),
  /** The stacks that a sandbox is to copy, and until when. */
  sandbox: z.object({ stacks: z.array(z.string()), expires: Time }).optional(),
  /** The last commit of a branch whose stacks could be worked out. */
  surveyed: z.string().optional(),
  /** Who wrote the changes of a holder that is no pull request. */
  authors: z.array(z.string()).optional(),
  /** Why a branch's merges could not all be applied. While it is set, an issue says so. */
  outstanding: z.array(Problem).optional(),
  /** How far a merge has got in `after-merge` mode. `reached` means that the branch's holder has taken it on. */
  delivery: z
    .object({
      commit: z.string(),
      by: z.string(),
      stage: z.enum(["queued", "reached", "done"]),
      from: z.string().optional(),
    })
    .optional(),
  worker: Lease.optional(),
  /** Set when two jobs with different scopes ran on this head. */
  clash: z.boolean().optional(),
  /** The pull request's own diff: who last changed it, and when it was first published. */
  diff: z.object({ digest: z.string(), by: z.string(), since: Time.optional() }),
  /** Why its stacks could not be worked out. */
  problem: Problem.optional(),
  /** In dependency order. */
  stacks: z.array(StackRecord),
  history: z.array(Attempt.extend({ outcome: Outcome, undoes: z.literal(true).optional() })),
  activeAt: Time,
  warnedAt: Time.optional(),
  /** The wait cycle that its last request for locks would have closed. */
  cycle: z.array(HolderText).optional(),
  closedAt: Time.optional(),
  /** What it left behind when it closed, once that has been reported. */
  left: z.object({ dirty: z.boolean(), outstanding: z.array(z.string()) }).optional(),
});
export type Pull = z.infer<typeof Pull>;
