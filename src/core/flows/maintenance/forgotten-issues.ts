import { goneAt } from "../../domain/ledger/forgetting.js";
import { changeIdOf } from "../../domain/ledger/holder.js";
import type { Ledger } from "../../domain/ledger/state.js";
import { renderForgotten } from "../../domain/render/outbox.js";
import type { Ports } from "../ports.js";
import { holderIn } from "../sync/threads.js";

/**
 * A lost ledger may leave the issue of a branch, a train or a sandbox behind. No command works there, so it becomes a
 * reminder. Where the ledger has seen the sandbox go, the issue is closed.
 */
export async function reportForgotten(s: Ports<"issues" | "ledger">): Promise<void> {
  const issues = (await s.issues.list()).filter(({ open }) => open);
  const unknownTo = (ledger: Ledger) =>
    issues.flatMap((issue) => {
      const holder = holderIn(issue);
      if (holder === undefined || holder in ledger.changes) return [];
      const id = changeIdOf(holder);
      if (id?.kind !== "branch" && id?.kind !== "train" && id?.kind !== "sandbox") return [];
      return { number: issue.number, id, isOver: id.kind === "sandbox" && goneAt(ledger, holder) !== undefined };
    });
  // A change is recorded before its issue is opened, so the ledger must be newer than the list of issues.
  if (unknownTo(await s.ledger.current()).length === 0) return;
  for (const { number, id, isOver } of unknownTo(await s.ledger.read())) {
    if (isOver) await s.issues.setState(number, "closed");
    else await s.issues.rewrite(number, `forgotten-${number}`, renderForgotten(id));
  }
}
