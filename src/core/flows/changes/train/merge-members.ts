import { setTimeout as sleep } from "node:timers/promises";
import { pullOf, type Holder } from "../../../domain/ledger/holder.js";
import { unsettledOf } from "../../../domain/ledger/needs.js";
import { mayMergeMember } from "../../../domain/ledger/trains.js";
import type { Refusal } from "../../../domain/rules/refusal.js";
import { quote } from "../../../domain/text/prose.js";
import type { Progress } from "../../pipeline/apply.js";
import { reportOutstanding } from "../../pipeline/report.js";
import { observe, type ResolvedChange } from "../../pipeline/resolved.js";
import type { Services } from "../../ports.js";
import { closePull } from "../../sync/close.js";
import { followBase } from "../../sync/follow-base.js";
import { reconcile } from "../../sync/reconcile.js";
import { updateTickets } from "./build-train.js";
import { resolveTrain, type Member } from "./resolve.js";

/** Just after one merge, GitHub often declines the next with "Base branch was modified". */
const MERGE_PAUSES = [0, 1000, 3000];

const stop = (cause: string, remedy: string): Refusal => ({ kind: "problem", problem: { cause, remedy } });

/** Merges the riders of a train that has applied everything. Any other stops, with an issue. Returns those merged. */
export async function arrive(s: Services, change: ResolvedChange, progress: Progress): Promise<Holder[]> {
  const { holder, survey, facts } = change;
  const { riders = [], authors } = facts;
  if (survey.problem || unsettledOf(await s.books.current(), holder, s.now()).length > 0) {
    const ways = "Here, `planlock plan` carries on with what is left, and `planlock rollback` undoes what was applied.";
    await reportOutstanding(s, change, {
      ...progress,
      reasons: [...progress.reasons, stop("No train runs until this one is through or undone.", ways)],
    });
    return [];
  }

  // The gates must be green before GitHub will merge.
  await updateTickets(s, riders, "applied");
  await reconcile(s);
  const merged: Holder[] = [];
  const reasons: Refusal[] = [];
  for (const member of riders) {
    const declined = await merge(s, member, survey.baseRef);
    if (declined === undefined) merged.push(member.holder);
    else reasons.push(...(await leaveBehind(s, change, member, declined)));
  }

  await s.workspace.fetchTip(survey.baseRef);
  const after = await resolveTrain(s, { ...survey, riders, authors });
  await observe(s, after, "keep");
  const mismatch = stop(
    `${quote(survey.baseRef)} does not match what the train applied.`,
    "Comment `planlock rollback` here, which plans its tip.",
  );
  await reportOutstanding(s, after, { results: progress.results, reasons: reasons.length > 0 ? reasons : [mismatch] });
  // A merge by the job's token fires no event.
  await followBase(s, survey.baseRef);
  return merged;
}

/** Returns why it was declined. */
async function merge(s: Services, member: Member, branch: string): Promise<string | undefined> {
  let why: string | undefined;
  for (const pause of MERGE_PAUSES) {
    await sleep(pause);
    const pull = await s.pulls.get(pullOf(member.holder) ?? 0);
    if (pull.state === "merged") return closePull(s, pull).then(() => undefined);
    if (pull.state !== "open" || pull.head !== member.head || pull.baseRef !== branch)
      return "it was closed, pushed to or given another base meanwhile";
    if (!mayMergeMember(await s.books.current(), member)) return "it has left the line";

    const merge = await s.pulls.merge(pull.number, member.head, s.rules.train.method);
    if (merge.kind === "merged")
      return closePull(s, { ...pull, state: "merged", mergeCommit: merge.commit, closedAt: s.now() }).then(
        () => undefined,
      );
    why = merge.why;
  }
  return why;
}

/** Where nothing was applied to its stacks, no lock stays and no issue opens, so the rider itself is told. */
async function leaveBehind(s: Services, { holder }: ResolvedChange, member: Member, why: string): Promise<Refusal[]> {
  const { locks, pulls } = await s.books.current();
  const isApplied = pulls[member.holder]?.stacks.some(({ key }) => locks[key]?.holder === holder && locks[key].dirty);
  if (isApplied === false)
    await updateTickets(s, [member], "off", [{ cause: `It could not be merged: ${quote(why)}.`, remedy: "" }]);
  const cause = `${member.holder} is applied, but could not be merged: ${quote(why)}.`;
  return [stop(cause, "Merge it by hand, or comment `planlock rollback` here.")];
}
