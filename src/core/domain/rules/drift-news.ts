import type { Stats } from "../ledger/drift-state.js";
import type { Holder } from "../ledger/holder.js";
import type { Counts } from "../plan/counts.js";
import type { DriftClass } from "../plan/drift.js";
import type { ResultCode } from "./outcome.js";

/** How one stack came out of a drift check. */
export interface Health {
  stack: string;
  holder: Holder;
  status: DriftClass | "clean" | "failed" | "skipped" | "overtaken" | "parked";
  /** The holder because of which the stack was skipped. */
  obstacle?: Holder;
  counts?: Counts;
  /** How many of the stack's `check` blocks fail. */
  failing?: number;
  since?: number;
  /** The stack needs attention for a reason that the check before this one did not find. */
  isNew?: boolean;
  planMs?: number;
  stats?: Stats;
  issue?: number;
}

export const needsAttention = ({ status }: Health): boolean =>
  status === "drifted" || status === "unapplied" || status === "failed";

/** A check says that there is no drift only if it has seen every stack clean that is not parked. */
export function resultOfDrift(all: Pick<Health, "status">[]): ResultCode {
  const some = (...statuses: Health["status"][]) => all.some(({ status }) => statuses.includes(status));
  if (some("failed")) return "check-failed";
  if (some("drifted", "unapplied")) return "drifted";
  return some("skipped", "overtaken") ? "check-incomplete" : "no-drift";
}

const ORDER: Health["status"][] = ["drifted", "unapplied", "failed", "skipped", "overtaken", "parked", "clean"];
const destroys = ({ counts }: Health) => Number((counts?.delete ?? 0) + (counts?.replace ?? 0) > 0);

export const mostUrgentFirst = (a: Health, b: Health): number =>
  destroys(b) - destroys(a) || ORDER.indexOf(a.status) - ORDER.indexOf(b.status) || (a.stack < b.stack ? -1 : 1);

export interface IssueWork<Each> {
  update: Each[];
  /** The stacks whose issues are to be created or reopened. */
  open: Each[];
  /** The stacks past the cap on new issues, which share one issue. */
  list: Each[];
  close: Each[];
}

/** Only a clean plan closes an issue. A stack that was skipped or overtaken keeps whatever it has. */
export function issueWork<Each extends Health>(
  all: Each[],
  isOpen: (health: Each) => boolean,
  cap: number,
): IssueWork<Each> {
  const due = all.filter(needsAttention).sort(mostUrgentFirst);
  const fresh = due.filter((health) => !isOpen(health));
  return {
    update: due.filter(isOpen),
    open: fresh.slice(0, cap),
    list: fresh.slice(cap),
    close: all.filter((health) => health.status === "clean" && isOpen(health)),
  };
}
