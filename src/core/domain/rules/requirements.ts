import { isSettled, type Standing } from "../ledger/standing.js";
import type { Entry } from "../ledger/state.js";
import type { PullView, StackView } from "../ledger/view.js";
import { countApprovals, objections, type Reviews } from "./approvals.js";
import { problemOf } from "./gate.js";
import type { Refusal } from "./refusal.js";

export interface Cleared {
  entry: Entry;
  approvers: string[];
}

export type ApplyDecision = { kind: "apply"; stacks: Cleared[] } | { kind: "refuse"; refusals: Refusal[] };

export interface ApplyFacts {
  view: PullView;
  reviews: Reviews;
  /** The names of the stacks that the command chose. */
  chosen: string[];
  /** Whether a saved plan was made with the variables that this job has. */
  sameVariables: (entry: Entry) => boolean;
}

/** Clears the chosen stacks that can be applied now, or gives every reason why not, so one round of fixes is enough. */
export function decideApply({ view, reviews, chosen, sameVariables }: ApplyFacts): ApplyDecision {
  const problem = problemOf(view);
  if (view.state !== "open") return { kind: "refuse", refusals: [{ kind: "closed" }] };
  if (problem) return { kind: "refuse", refusals: [{ kind: "problem", problem }] };

  const standingOf = ({ entry, standing }: StackView): Standing =>
    standing.kind === "ready" && !sameVariables(entry) ? { kind: "stale", why: "variables" } : standing;
  const due = view.stacks
    .filter(({ entry, standing }) => chosen.includes(entry.name) && !isSettled(standing))
    .map((stack) => ({ entry: stack.entry, standing: standingOf(stack) }));
  if (due.length === 0) return { kind: "refuse", refusals: [{ kind: "nothing-to-apply" }] };

  const refusals: Refusal[] = [];
  if (view.freeze) refusals.push({ kind: "frozen", freeze: view.freeze });
  if (view.draft) refusals.push({ kind: "draft" });
  if (view.wait) refusals.push({ kind: "waiting", wait: view.wait });

  for (const { entry, standing } of due) {
    const comesLater = standing.kind === "upstream" && standing.on.every((name) => chosen.includes(name));
    const alreadySaid = standing.kind === "speculative" && standing.why !== "no-key" && (view.draft || view.wait);
    if (standing.kind === "ready" || comesLater || alreadySaid) continue;
    refusals.push({ kind: "not-ready", stack: entry.name, standing });
  }

  const ready = due
    .filter(({ standing }) => standing.kind === "ready")
    .map(({ entry }) => ({ entry, ...countApprovals(reviews, view, entry.shown?.since) }));
  const unapproved = ready.filter(({ approvers }) => approvers.length === 0);
  if (unapproved[0]) {
    const stacks = unapproved.map(({ entry }) => entry.name);
    refusals.push({ kind: "needs-approval", stacks, discounted: unapproved[0].discounted });
  }
  refusals.push(...objections(reviews));

  if (refusals.length > 0) return { kind: "refuse", refusals };
  return { kind: "apply", stacks: ready.map(({ entry, approvers }) => ({ entry, approvers })) };
}

/** `automerge` never merges what nobody approved, however green it is. */
export const mayMerge = (view: PullView, reviews: Reviews): boolean =>
  !view.draft && objections(reviews).length === 0 && countApprovals(reviews, view, 0).approvers.length > 0;
