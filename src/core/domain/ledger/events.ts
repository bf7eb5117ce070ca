import type { Problem } from "../problem.js";
import type { AffectedStack, ApplyOutcome, PlanRecord, Pull } from "./change.js";
import type { DriftChecked } from "./drift.js";
import type { DriftApplyEvent } from "./drift-apply.js";
import type { Holder } from "./holder.js";
import type { Job } from "./references.js";
import type { Unsaved, Wants } from "./state.js";

/** What every event carries. */
export interface Stamp {
  /** Random: two runs that built the same commit would both be told that their push had won. */
  id: string;
  at: number;
  by: string;
  job: Job;
}

/** What git shows of a pull request, merged into one tip of its base. */
export interface AffectedStacks {
  holder: Holder;
  head: string;
  base: string;
  baseRef: string;
  /** Absent where a problem hides them. */
  stacks?: AffectedStack[];
  problem?: Problem;
}

export type PullFacts = Pick<
  Pull,
  "version" | "author" | "draft" | "headRef" | "scope" | "mode" | "authors" | "riders" | "sandbox"
>;

/** `take` asks for every lock that the pull request needs; `keep` asks for none that it has not asked for yet. */
export type Locking = "take" | "keep";

export interface Replan {
  ticket: string;
  /** These are planned however fresh their plans are. Without it, only stacks that have no usable plan. */
  stacks?: string[];
  /** The only stacks that this job may plan. */
  among?: string[];
  /** Other jobs of this run make the plans, and they have the key. */
  elsewhere?: boolean;
  destroy?: boolean;
  /** `kept` plans each stack with the flags that it had before. */
  flags?: string[] | "kept";
  /** Locks wait until the stacks have passed their checks. */
  checksFirst?: boolean;
  /** The keyed digest of this job's variables; absent when it has no key. */
  variables?: string;
}

export interface Observed extends AffectedStacks, PullFacts {
  kind: "observed";
  /** `sameAs` is the digest of an earlier diff that comes to the same tree. */
  diff: { digest: string; by: string; sameAs?: string };
  /** Whether GitHub started this run for the pull request itself, as opposed to a command. */
  automatic: boolean;
  locking: Locking;
  replan?: Replan;
  /** The merged pull requests that a branch's holder takes on with this commit. */
  merges?: Holder[];
}

export interface PlanResult {
  stack: string;
  plan: PlanRecord;
  /** The backend now has the state that an earlier apply could not save. */
  restored: boolean;
  /** In milliseconds. */
  took?: number;
}

export interface Planned {
  kind: "planned";
  holder: Holder;
  ticket: string;
  locking: Locking;
  plans: (PlanResult & {
    /** It holds only what a failed apply of the plan shown before left undone. */
    remainder: boolean;
  })[];
}

export interface Closed extends Omit<AffectedStacks, "problem">, PullFacts {
  kind: "closed";
  stacks: AffectedStack[];
  merged: boolean;
  merge?: { commit: string; by: string };
  closedAt: number;
}

export interface Claimed {
  kind: "claimed";
  holder: Holder;
  head: string;
  claim: string;
  /** Lock keys that some stack has today. A state bound to any other may be bound anew. */
  keysInUse: string[];
  /** Why it needs no approval, such as the reason for breaking glass. */
  reason?: string;
  /** Sets a policy's denial aside. */
  breakGlass?: boolean;
  plans: { stack: string; bundle: string; approvers: string[]; touched: string[] }[];
}

export interface Finished {
  kind: "finished";
  claim: string;
  results: { stack: string; outcome: ApplyOutcome; unsaved?: Unsaved }[];
}

/** What a train decided about one rider, and what to tell it. */
export interface TicketUpdate {
  holder: Holder;
  head: string;
  state: "held" | "applied" | "off";
  problems?: Problem[];
}

export interface Publication {
  holder: Holder;
  head: string;
  fingerprints: string[];
  /** Whether the comment showed the pull request as closed. */
  closed: boolean;
  at: number;
}

export type Event =
  | Observed
  | { kind: "base-moved"; surveys: AffectedStacks[]; mode?: Pull["mode"] }
  | { kind: "replanning"; holder: Holder; head: string; replan: Replan }
  | { kind: "checked"; holder: Holder; ticket: string }
  | Planned
  | { kind: "approved"; holder: Holder; plans: string[] }
  | DriftChecked
  | DriftApplyEvent
  | Claimed
  | Finished
  | { kind: "interrupted"; claim: string }
  | Closed
  | { kind: "turn-taken"; branch: string; from: string; dead?: Job }
  | { kind: "turn-ended"; branch: string }
  | { kind: "delivered"; holder: Holder; outstanding?: Problem[]; environment?: string }
  | { kind: "ordered"; holder: Holder; head: string; stacks: string[]; wave: string[] }
  | { kind: "wave-ended"; holder: Holder }
  | { kind: "discarded"; holder: Holder }
  | { kind: "queued"; holder: Holder; head: string }
  | { kind: "dequeued"; holder: Holder }
  | { kind: "seated"; changes: TicketUpdate[] }
  | { kind: "locked"; holder: Holder; stacks?: string[]; next?: boolean; reason?: string }
  | { kind: "unlocked"; holder: Holder; stacks?: string[]; force?: boolean; reason?: string; record?: number }
  | { kind: "adopted"; holder: Holder; stacks: string[]; dependents?: Wants }
  | { kind: "abandoned"; holder: Holder; stacks: string[]; reason: string }
  | { kind: "frozen"; reason: string }
  | { kind: "unfrozen"; reason?: string }
  | { kind: "examined" }
  | { kind: "state-unlocked"; stack: string; key: string; lock: string; reason: string }
  | { kind: "swept"; idleTimeout: number; wake: Holder[] }
  | { kind: "rebuilt"; reason: string; holders: { holder: Holder; serial: number; stacks: Wants; pull: Pull }[] }
  | { kind: "settled"; errands: string[]; publications: Publication[] };

export type EventOf<Kind extends Event["kind"]> = Extract<Event, { kind: Kind }> & Stamp;
