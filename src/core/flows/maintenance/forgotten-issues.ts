import type { Issue } from "../../adapters/github/issues.js";
import { goneAt } from "../../domain/ledger/forgetting.js";
import { changeIdOf, pullOf } from "../../domain/ledger/holder.js";
import { isDirty } from "../../domain/ledger/locks.js";
import type { Ledger } from "../../domain/ledger/state.js";
import { renderForgotten } from "../../domain/render/outbox.js";
import type { Ports } from "../ports.js";
import { holderIn } from "../sync/threads.js";

/**
 * A lost ledger may leave the issue of a branch, a train or a sandbox behind. No command works there, so it becomes a
 * reminder. Where the ledger has seen the sandbox go, the issue is closed. So is a run's, since a run that has applied anything has a lock record.
 */
export async function reportForgotten(s: Ports<"issues" | "ledger">): Promise<void> {
  const issues = (await s.issues.list()).filter(({ open }) => open);
  await closeLateDirtyIssues(s, issues);
  const unknownTo = (ledger: Ledger) =>
    issues.flatMap((issue) => {
      const holder = holderIn(issue);
      if (holder === undefined || holder in ledger.changes) return [];
      const id = changeIdOf(holder);
      if (id?.kind !== "branch" && id?.kind !== "train" && id?.kind !== "sandbox" && id?.kind !== "run") return [];
      return {
        number: issue.number,
        id,
        isOver: id.kind === "run" || (id.kind === "sandbox" && goneAt(ledger, holder) !== undefined),
      };
    });
  // A change is recorded before its issue is opened, so the ledger must be newer than the list of issues.
  if (unknownTo(await s.ledger.current()).length === 0) return;
  for (const { number, id, isOver } of unknownTo(await s.ledger.read())) {
    if (isOver) await s.issues.setState(number, "closed");
    else await s.issues.rewrite(number, `forgotten-${number}`, renderForgotten(id));
  }
}

/** A slow run may open the issue about a pull request's dirty stacks after they have been released, or adopted. */
async function closeLateDirtyIssues(s: Ports<"issues" | "ledger">, issues: Issue[]): Promise<void> {
  const lateIn = (ledger: Ledger) =>
    issues.filter((issue) => {
      const holder = holderIn(issue) ?? "";
      const isKnown = holder in ledger.changes || goneAt(ledger, holder) !== undefined;
      return pullOf(holder) !== undefined && isKnown && !isDirty(ledger, holder);
    });
  if (lateIn(await s.ledger.current()).length === 0) return;
  for (const { number } of lateIn(await s.ledger.read())) await s.issues.setState(number, "closed");
}
