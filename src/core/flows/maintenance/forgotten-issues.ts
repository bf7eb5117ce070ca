import { changeIdOf } from "../../domain/ledger/holder.js";
import type { Ledger } from "../../domain/ledger/state.js";
import { renderForgotten } from "../../domain/render/outbox.js";
import type { Ports } from "../ports.js";
import { holderIn } from "../sync/threads.js";

/**
 * A lost ledger may leave the issue of a branch or a train behind. No command works there, so it becomes a reminder. A
 * sandbox keeps its locks until it is destroyed, so the issue of one that the ledger lacks is closed.
 */
export async function reportForgotten(s: Ports<"issues" | "ledger">): Promise<void> {
  const issues = (await s.issues.list()).filter(({ open }) => open);
  const unknownTo = ({ changes }: Ledger) =>
    issues.flatMap((issue): { number: number; branch?: string } | [] => {
      const holder = holderIn(issue);
      const id = holder === undefined || holder in changes ? undefined : changeIdOf(holder);
      if (id?.kind === "sandbox") return { number: issue.number };
      return id?.kind === "branch" || id?.kind === "train" ? { number: issue.number, branch: id.branch } : [];
    });
  // A change is recorded before its issue is opened, so the ledger must be newer than the list of issues.
  if (unknownTo(await s.ledger.current()).length === 0) return;
  for (const { number, branch } of unknownTo(await s.ledger.read())) {
    if (branch === undefined) await s.issues.setState(number, "closed");
    else await s.issues.rewrite(number, `forgotten-${number}`, renderForgotten(branch));
  }
}
