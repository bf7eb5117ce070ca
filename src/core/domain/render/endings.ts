// How a run or a pull request has ended.
import { either, nothingToDo, openPull, withRemark } from "../advice.js";
import { isSettled } from "../ledger/stack-status.js";
import type { ChangeView, PullView } from "../ledger/view.js";
import { Problem } from "../problem.js";
import { names } from "../text/quoting.js";
import { stacksAsShown } from "./applied-later.js";

export function explainEndedRun({ stacks, spec, history }: Extract<ChangeView, { kind: "run" }>): Problem {
  if (!stacks.every(({ status }) => isSettled(status))) return { cause: "The run was cancelled." };
  if (spec.destroy) return { cause: `Parked: ${names(spec.stacks)}.` };
  return { cause: history.length > 0 ? `Applied: ${names(spec.stacks)}.` : "No changes." };
}

const MERGE_STAGES: Record<"waiting" | "taken", Problem> = {
  waiting: { cause: "Merged. Its apply is queued." },
  taken: {
    cause: "Merged, and not yet applied.",
    remedy: nothingToDo("if its apply cannot finish, an issue with the `planlock` label says what it needs"),
  },
};

function explainUnfinished(view: PullView, stage: "waiting" | "taken"): Problem {
  const applied = stacksAsShown(view).flatMap(({ record, status }) => (status.kind === "applied" ? record.name : []));
  const { cause, remedy } = MERGE_STAGES[stage];
  return {
    cause: applied.length > 0 ? `Merged, and so far applied only to ${names(applied)}.` : cause,
    remedy: view.outstandingIn ? undefined : remedy,
  };
}

export function explainClosed(view: PullView): Problem {
  const { state, held, leftovers: left, merge, stacks } = view;
  if (merge && merge.stage !== "done") return explainUnfinished(view, merge.stage);
  const undone = stacks.flatMap(({ record, status }) => (status.kind === "rolled-back" ? record.name : []));
  if (merge && undone.length > 0) return { cause: `Merged, and rolled back: ${names(undone)}.` };
  const applied = stacks.flatMap(({ record, status }) => (status.kind === "applied" ? record.name : []));
  if (merge && applied.length > 0) return { cause: `Merged, and applied: ${names(applied)}.` };
  const ended = state === "merged" ? "Merged" : "Closed";
  if (held.length > 0) {
    return {
      cause: `${ended}, but the base branch does not match what was applied to ${names(held)}, so the lock stays.`,
      remedy: either(state === "closed" && { kind: "reopen" }, { kind: "open-pull-and-adopt", stacks: held }),
    };
  }
  if (left?.outstanding.length) {
    return {
      cause: `Merged without applying ${names(left.outstanding)}.`,
      remedy: withRemark("An issue keeps track.", openPull("that touches each of those stacks")),
    };
  }
  return { cause: `${ended}. It holds no lock.` };
}
