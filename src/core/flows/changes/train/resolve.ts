import { comment } from "../../../domain/advice.js";
import { pullAt, type TrainChange } from "../../../domain/ledger/change.js";
import { holderFor, numberOf } from "../../../domain/ledger/holder.js";
import { isUnmoved } from "../../../domain/rules/train.js";
import { UserError } from "../../../domain/user-error.js";
import { resolveUnattended, type ResolvedChange } from "../../pipeline/resolved.js";
import type { DiscoveryPorts, LayoutPorts, Ports } from "../../ports.js";
import { compareTrees, orBlocked } from "../../stacks/discover.js";
import { baseTreeAt, refsOf, treeAt } from "../../stacks/layouts.js";
import { lostToRepair } from "../../stacks/stand-in.js";
import { isBranchCurrent } from "../branch/resolve.js";

export type ResolvedTrain = ResolvedChange<"train">;

/** `head` is the members merged, one after another, into `base`. */
type Train = Pick<TrainChange, "base" | "baseRef" | "head" | "members" | "authors">;

/** A train's stacks are clean once the branch's tip, whatever that is by now, matches what was applied. */
export async function resolveTrain(s: DiscoveryPorts, train: Train): Promise<ResolvedTrain> {
  const { baseRef, members, authors = [] } = train;
  // A rebuilt ledger knows no members. Such a train can only bring its stacks in line with the branch as it is now.
  const now = members.length === 0 ? await s.workspace.tipOf(baseRef) : undefined;
  const [base, head] = [now ?? train.base, now ?? train.head];
  const subject = { ...refsOf(s, baseRef), holder: holderFor("train", baseRef), head, base };
  const discover = async () => {
    const tip = await s.workspace.tipOf(baseRef);
    const hasHead = (await s.workspace.has(head)) || (await s.workspace.fetchCommits(head));
    if (tip === undefined || !hasHead)
      throw new UserError("The train's commit cannot be fetched.", comment("rollback"));
    const [before, tree] = [await baseTreeAt(s, base, subject), await treeAt(s, head, subject)];
    const deployed = tip === base ? before : await treeAt(s, tip, subject);
    return compareTrees(s, subject, { before, tree, deployed, carried: await lostToRepair(s, subject, before, tree) });
  };
  return resolveUnattended(s, await orBlocked(s, subject, discover()), { kind: "train", members, authors });
}

/** Whether every member is still in line and unmoved, and the base still has what the plans were made on. */
export async function isTrainCurrent(s: LayoutPorts & Ports<"pulls">, train: ResolvedTrain): Promise<boolean> {
  const { base, baseRef, details } = train;
  const ledger = await s.ledger.read();
  for (const { holder, head } of details.members) {
    const now = await s.pulls.find(numberOf(holder));
    if (!now || !pullAt(ledger, holder)?.trainEntry || !isUnmoved(now, { head, baseRef })) return false;
  }
  return isBranchCurrent(s, train, base);
}
