import type { Refusal } from "../ledger/refusal.js";
import type { Problem } from "../problem.js";
import type { Row } from "./matrix.js";
import type { Place } from "./place.js";
import type { Split } from "./request.js";

/** The `result` output. Workflows test these codes, so none may change its name or meaning. */
export const RESULTS = {
  ignored: { fails: false, means: "The event asks nothing of this action." },
  planned: { fails: false, means: "The plans are published, and the gate waits for an apply or another step." },
  "no-changes": { fails: false, means: "Every affected stack is unchanged or already applied, so the gate passes." },
  locked: { fails: false, means: "The pull request holds every lock that it needs now." },
  waiting: {
    fails: false,
    means: "The change is in the queue, or waits for a window or for the job that is applying earlier merges.",
  },
  applied: { fails: false, means: "Every chosen stack was applied." },
  "partly-applied": {
    fails: false,
    means: "Some stacks were applied, and those that depend on them need attention first.",
  },
  outstanding: { fails: true, means: "Merged changes could not be applied, and an issue says what they need." },
  queued: { fails: false, means: "The pull request is in line for the train." },
  "rolled-back": { fails: false, means: "The stacks are back at their last good commit." },
  dispatched: { fails: false, means: "With split jobs: this step has done its part, and later jobs do the rest." },
  released: { fails: false, means: "The pull request gave up the locks that were due." },
  held: { fails: false, means: "The pull request keeps a lock: it is open, or it left a dirty stack." },
  done: { fails: false, means: "The command, the sweep or the recomputing of gates was carried out." },
  "no-drift": { fails: false, means: "Every stack was checked, and is clean." },
  "check-incomplete": {
    fails: false,
    means: "No drift was found, but an apply kept some or all of the stacks from being checked.",
  },
  drifted: { fails: false, means: "A stack differs from its code, and an issue says how." },
  "check-failed": { fails: true, means: "A stack could not be planned, so nothing is known of its drift." },
  superseded: { fails: false, means: "A newer run took over, and this one's work was dropped." },
  refused: { fails: true, means: "A requirement or safeguard stopped the request. Nothing was applied." },
  "plan-failed": { fails: true, means: "A stack failed a check, could not be planned, or is denied by a policy." },
  "apply-failed": { fails: true, means: "An apply failed. The lock is kept." },
  unhealthy: { fails: true, means: "`doctor` found something to mend." },
  interrupted: { fails: true, means: "The job was cancelled, or an apply ended without a result. The lock is kept." },
  error: { fails: true, means: "planlock could not do its work; `summary` says why." },
} as const;

export type ResultCode = keyof typeof RESULTS;

export interface Done {
  result: ResultCode;
  summary: string;
  /** Markdown for the job summary. */
  page?: string;
  /** Outputs other than `result` and `summary`. */
  outputs?: Record<string, string>;
  /** Markdown to answer a command with. */
  reply?: string;
  /** With split jobs: the jobs that are to follow, and what they need to know. */
  jobs?: { plan?: Row[]; apply?: Row[]; split?: Partial<Split> };
  /** The tree that was worked on. */
  pinned?: { head: string; base: string };
}

export interface Refused extends Pick<Done, "page" | "jobs"> {
  kind: "refused";
  refusals: Refusal[];
  /** The plan comment gives the reason already, so it needs no reply. */
  shown?: boolean;
  /** Set where the thread of the request does not tell which advice suits. */
  place?: Place;
}

export type Outcome = Done | Refused;

export const refused = (...refusals: Refusal[]): Refused => ({ kind: "refused", refusals });

export const isRefused = (value: object | undefined): value is Refused =>
  value !== undefined && "kind" in value && value.kind === "refused";

export const refusedFor = (problem: Problem): Refused => refused({ kind: "problem", problem });

export const ignored = (summary: string): Done => ({ result: "ignored", summary });

export const NOT_OURS = ignored("This event is another planlock action's job.");

/** For a flow that gives either its outcome or the work that is to follow, which has a `kind` of its own. */
export const isOutcome = (value: Outcome | { kind: string }): value is Outcome => isRefused(value) || "result" in value;
