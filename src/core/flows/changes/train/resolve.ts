import { comment } from "../../../domain/advice.js";
import { inputsByKey } from "../../../domain/ledger/affected-stacks.js";
import { pullAt, type TrainChange } from "../../../domain/ledger/change.js";
import { holderFor, numberOf } from "../../../domain/ledger/holder.js";
import { isUnmoved } from "../../../domain/rules/train.js";
import { UserError } from "../../../domain/user-error.js";
import { resolveUnattended, type ResolvedChange } from "../../pipeline/resolved.js";
import type { DiscoveryPorts, LayoutPorts, Ports } from "../../ports.js";
import { compareTrees, orBlocked } from "../../stacks/discover.js";
import { baseTreeAt, layoutAt, refsOf, treeAt } from "../../stacks/layouts.js";
import { lostToRepair } from "../../stacks/stand-in.js";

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

/** Whether every member is still in line and unmoved, and the train still fits its branch. */
export async function isTrainCurrent(s: LayoutPorts & Ports<"pulls">, train: ResolvedTrain): Promise<boolean> {
  const { baseRef, details } = train;
  const ledger = await s.ledger.read();
  for (const { holder, head } of details.members) {
    const now = await s.pulls.find(numberOf(holder));
    if (!now || !pullAt(ledger, holder)?.trainEntry || !isUnmoved(now, { head, baseRef })) return false;
  }
  return fitsBranch(s, train);
}

/**
 * Whether merging the members into the branch's tip would give the train's stacks the code that they were planned with.
 * The branch alone cannot tell: it may have changed a module that only a member's new stack reads.
 */
export async function fitsBranch(s: LayoutPorts, train: ResolvedTrain): Promise<boolean> {
  const { base, head, affected = [], details } = train;
  let commit = await s.workspace.fetchTip(train.baseRef);
  if (commit === undefined || commit === base || affected.length === 0) return commit !== undefined;
  try {
    for (const member of details.members) {
      const merge = await s.workspace.merge(commit, member.head);
      if (merge.kind === "conflict") return false;
      commit = merge.commit;
    }
    const planned = inputsByKey([await layoutAt(s, head, train)]);
    const merged = inputsByKey([await layoutAt(s, commit, train)]);
    return affected.every(({ key }) => planned(key).join() === merged(key).join());
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}
