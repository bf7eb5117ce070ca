import { setTimeout as sleep } from "node:timers/promises";
import type { Member } from "../../../domain/ledger/change.js";
import { numberOf, type Holder } from "../../../domain/ledger/holder.js";
import { dirtyLocksOf } from "../../../domain/ledger/locks.js";
import { unsettledOf } from "../../../domain/ledger/needs.js";
import type { Refusal } from "../../../domain/ledger/refusal.js";
import { mayMergeMember } from "../../../domain/ledger/trains.js";
import type { Applied } from "../../pipeline/apply-layers.js";
import { recordChange } from "../../pipeline/plan.js";
import { reportOutstanding } from "../../pipeline/report.js";
import type { ResolvedChange } from "../../pipeline/resolved.js";
import type { DiscoveryPorts, LayoutPorts, Ports, SyncPorts } from "../../ports.js";
import { closePull } from "../../sync/close.js";
import { followMove } from "../../sync/follow-base.js";
import { wakeForgotten } from "../../sync/forgotten-gates.js";
import { reconcile } from "../../sync/reconcile.js";
import { warnOf } from "../../sync/warnings.js";
import { updateMembers } from "./build-train.js";
import { fitsBranch, resolveTrain, type ResolvedTrain } from "./resolve.js";

/** Just after one merge, GitHub often declines the next with "Base branch was modified". */
const MERGE_PAUSES = [0, 1000, 3000];

/** Merges the members of a train that has applied everything, and returns them. Any other train stops, with an issue. */
export async function mergeMembers(
  s: SyncPorts & DiscoveryPorts & Ports<"jobScope" | "pulls">,
  train: ResolvedTrain,
  applied: Applied,
): Promise<Holder[]> {
  const { holder, baseRef, details } = train;
  const { members } = details;
  const isUnfinished = train.problem ?? unsettledOf(await s.ledger.current(), holder, s.now()).length > 0;
  // A run that has applied something asked the branch just before.
  const overtaken = isUnfinished || applied.results.length === 0 ? await overtakingOf(s, train) : undefined;
  // A run that died may have turned the gates green.
  if (overtaken && !isUnfinished) await updateMembers(s, members, "waiting");
  if (isUnfinished || overtaken) {
    const refusals: Refusal[] = overtaken ? [overtaken] : [...applied.refusals, { kind: "train-unfinished" }];
    await reportOutstanding(s, train, { ...applied, refusals });
    return [];
  }

  // The gates must be green before GitHub will merge.
  await updateMembers(s, members, "applied");
  await reconcile(s);
  const merged: Holder[] = [];
  const refusals: Refusal[] = [];
  for (const member of members) {
    const declined = await merge(s, member, baseRef);
    if (declined === undefined) merged.push(member.holder);
    else refusals.push(...(await leaveBehind(s, train, member, declined)));
  }

  await s.workspace.fetchTip(baseRef);
  const after = await resolveTrain(s, { ...train, ...details });
  await recordChange(s, after, "keep");
  await reportOutstanding(s, after, {
    results: applied.results,
    refusals: refusals.length > 0 ? refusals : [{ kind: "train-mismatch", branch: baseRef }],
  });
  // A merge by the job's token fires no event.
  await followMove(s, baseRef);
  await wakeForgotten(s, baseRef).catch(warnOf(s));
  return merged;
}

/** The refusal for a train that has applied something, and no longer fits its branch. */
async function overtakingOf(s: LayoutPorts, train: ResolvedTrain): Promise<Refusal | undefined> {
  const stacks = dirtyLocksOf(await s.ledger.current(), train.holder).map(([, { stack }]) => stack);
  return stacks.length === 0 || (await fitsBranch(s, train))
    ? undefined
    : { kind: "train-overtaken", branch: train.baseRef, stacks };
}

/** Returns why the member could not be merged, if it could not. */
async function merge(
  s: LayoutPorts & Ports<"defaultBranch" | "now" | "pulls">,
  member: Member,
  branch: string,
): Promise<string | undefined> {
  let why: string | undefined;
  for (const pause of MERGE_PAUSES) {
    await sleep(pause);
    const pull = await s.pulls.find(numberOf(member.holder));
    if (pull?.state === "merged") return closePull(s, pull).then(() => undefined);
    if (pull?.state !== "open" || pull.head !== member.head || pull.baseRef !== branch)
      return "it was closed, pushed to or given another base meanwhile";
    if (!mayMergeMember(await s.ledger.current(), member)) return "it has left the line";

    const merge = await s.pulls.merge(pull.number, member.head, s.rules.train.method);
    if (merge.kind === "merged")
      return closePull(s, { ...pull, state: "merged", mergeCommit: merge.commit, closedAt: s.now() }).then(
        () => undefined,
      );
    why = merge.why;
  }
  return why;
}

/** Where nothing was applied to a member's stacks, no lock stays and no issue opens, so the member itself is told. */
async function leaveBehind(
  s: Ports<"ledger" | "scrubber">,
  { holder }: ResolvedChange,
  member: Member,
  why: string,
): Promise<Refusal[]> {
  const { locks, changes } = await s.ledger.current();
  const isApplied = changes[member.holder]?.stacks.some(({ key }) => locks[key]?.holder === holder && locks[key].dirty);
  if (isApplied === false) await updateMembers(s, [member], "removed", [{ kind: "member-unmerged", why }]);
  return [{ kind: "applied-unmerged", holder: member.holder, why }];
}
