// The six reasons for which planlock changes infrastructure. The ledger keeps one change for each holder.
import type { Problem } from "../problem.js";
import type { Holder } from "./holder.js";
import type { Lease } from "./references.js";
import type { PastAttempt, StackRecord } from "./stack-record.js";

/** The action inputs that decide which stacks a run sees. */
export interface Scope {
  workingDirectory?: string;
  workspace?: string;
}

/** The fields that every kind of change has. */
export interface ChangeBase {
  /** Only a pull request is ever `merged`. */
  state: "open" | "closed" | "merged";
  /**
   * Orders the observations of racing runs: GitHub's `updated_at` where there is a pull request, or else the ledger's
   * sequence.
   */
  version: number;
  head: string;
  headRef: string;
  base: string;
  baseRef: string;
  scope: Scope;
  /** Why the affected stacks could not be worked out. */
  problem?: Problem;
  /** In dependency order. */
  stacks: StackRecord[];
  history: PastAttempt[];
  activeAt: number;
  /** The wait cycle that the last request for locks would have closed. */
  cycle?: Holder[];
  closedAt?: number;
}

/** A pull request's place in the line for the train. The place holds only for one head and its plans. */
export interface TrainEntry {
  state: "waiting" | "held" | "applied";
  place: number;
  by: string;
  /** A digest of the plans that were approved. */
  plans: string;
  /** How often the pull request has been held back. */
  holds: number;
}

/** How far the apply of a merged pull request has got. */
export interface Merge {
  commit: string;
  by: string;
  /** `taken` means that the branch's change includes the merge. */
  stage: "waiting" | "taken" | "done";
  /** The commit at which the branch's change stood before it took the merge. */
  from?: string;
}

export interface PullRequestChange extends ChangeBase {
  kind: "pull-request";
  author: string;
  draft: boolean;
  /** The pull request's own diff: who last changed it, and when it was first published. */
  diff: { digest: string; by: string; since?: number };
  /** Set where the pull request is only reviewed, and its merge or a train applies it. */
  mode?: "after-merge" | "train";
  trainEntry?: TrainEntry;
  merge?: Merge;
  /** With split jobs, an apply command takes a run for each layer. `run` was given the stacks of `layer`. */
  layeredApply?: { by: string; stacks: string[]; layer: string[]; run: number };
  /** Set when two jobs with different scopes ran on this head. */
  clash?: boolean;
  /** When the pull request was warned that it is idle while others wait. */
  warnedAt?: number;
  /** What the pull request left behind when it closed, once that has been reported. */
  leftovers?: { dirty: boolean; outstanding: string[] };
}

interface Authored {
  /** Who wrote the code, and so may not approve it. Absent where that is not known, or nothing is approved. */
  authors?: string[];
}

interface WithIssue {
  /** Why the change could not be applied in full. While this is set, an issue says so. */
  outstanding?: Problem[];
}

/** The commits that have been merged into a branch and are not applied yet. */
export interface BranchChange extends ChangeBase, Authored, WithIssue {
  kind: "branch";
  /** While the head has a problem: the last commit whose stacks could be worked out. */
  lastDiscovered?: string;
  /** With split jobs: the GitHub environments whose jobs have done all that they could for now. */
  environmentsDone?: string[];
}

export interface Member {
  holder: Holder;
  head: string;
}

/** Pull requests that are applied together, and then merged. */
export interface TrainChange extends ChangeBase, Authored, WithIssue {
  kind: "train";
  /** In the order of merging. Empty in a ledger that was rebuilt. */
  members: Member[];
}

/** Undoes another holder's applies, under that holder's locks. */
export interface RollbackChange extends ChangeBase, Authored {
  kind: "rollback";
}

export interface SandboxSpec {
  /** The stacks to copy, by their own names. Any other copy is destroyed. */
  stacks: string[];
  expires: number;
}

/** A pull request's own copies of stacks. */
export interface SandboxChange extends ChangeBase, Authored, WithIssue {
  kind: "sandbox";
  /** Absent in a ledger that was rebuilt. */
  spec?: SandboxSpec;
}

/** The apply of the plan on a drift issue. It is open only while a job works on it, and it never queues. */
export interface DriftChange extends ChangeBase, Authored {
  kind: "drift";
  lease?: Lease;
}

export type Change = PullRequestChange | BranchChange | TrainChange | RollbackChange | SandboxChange | DriftChange;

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
): change is Extract<Any, { kind: "branch" | "train" | "sandbox" }> =>
  change.kind === "branch" || change.kind === "train" || change.kind === "sandbox";

/** The people whose approval of the change does not count. */
export function authorsOf(change: Change): string[] {
  if (change.kind === "pull-request") return [...new Set([change.author, change.diff.by])];
  return change.authors ?? [];
}

const CLASH: Problem = {
  cause: "planlock ran on this commit with two different `working-directory` or `workspace` inputs.",
  remedy: "Keep one planlock workflow without a matrix, list the stacks in `.github/planlock.yml`, and push again.",
};

/** Why nothing of a change can be planned or applied. */
export const problemOf = (change: Pick<PullRequestChange, "problem" | "clash">): Problem | undefined =>
  change.clash ? CLASH : change.problem;

/** The value of a pull request's `mode` field under the configured mode. */
export const pullModeOf = (mode: "before-merge" | "after-merge" | "train"): PullRequestChange["mode"] =>
  mode === "before-merge" ? undefined : mode;
