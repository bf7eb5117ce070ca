import type { StackStatus } from "../ledger/status-kinds.js";
import type { ChangeView, StackView } from "../ledger/view.js";

/**
 * The stacks as a reader is shown them. Where a merge or a train applies a pull request, its stacks are `on-merge` until
 * all of it is done, although some may have had their apply.
 */
export function stacksAsShown(view: ChangeView): StackView[] {
  if (view.kind !== "pull-request" || !(view.merge ?? view.trainEntry?.state === "applied")) return view.stacks;
  const statusOf = ({ record, status }: StackView): StackStatus => {
    const last = view.history.findLast(({ stack, at }) => stack === record.name && at >= (view.closedAt ?? 0));
    if (status.kind !== "on-merge" || !last) return status;
    return { kind: last.undoes && last.outcome === "applied" ? "rolled-back" : last.outcome };
  };
  return view.stacks.map((stack) => ({ ...stack, status: statusOf(stack) }));
}
