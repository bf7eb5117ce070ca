import type { Pull } from "../../../domain/ledger/change.js";
import { holderFor } from "../../../domain/ledger/holder.js";
import { UserError } from "../../../domain/user-error.js";
import { lookOf, type ResolvedChange } from "../../pipeline/resolved.js";
import type { Services } from "../../ports.js";
import { compareTrees, orBlocked, scopeOf, treeAt } from "../../stacks/discover.js";

export type Member = NonNullable<Pull["riders"]>[number];

/** `head` is the riders merged, one after another, into `base`. */
export interface Train extends Pick<Pull, "base" | "baseRef" | "head" | "authors"> {
  riders: Member[];
}

/** Its stacks are clean once the branch's tip, whatever that is by now, matches what was applied. */
export async function resolveTrain(
  s: Services,
  { base, baseRef, head, riders, authors }: Train,
): Promise<ResolvedChange> {
  const subject = { holder: holderFor("train", baseRef), head, base, baseRef, headRef: baseRef, scope: scopeOf(s) };
  const surveying = async () => {
    const tip = await s.workspace.tipOf(baseRef);
    const at = (await s.workspace.has(head)) || (await s.workspace.fetchCommits(head));
    if (tip === undefined || !at)
      throw new UserError("The train's commit cannot be fetched.", "Comment `planlock rollback`.");
    const [before, tree] = [await treeAt(s, base, subject), await treeAt(s, head, subject)];
    return compareTrees(s, subject, { before, tree, deployed: tip === base ? before : await treeAt(s, tip, subject) });
  };
  return lookOf(s, await orBlocked(s, subject, surveying()), { riders, authors });
}
