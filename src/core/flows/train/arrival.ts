import { setTimeout as sleep } from "node:timers/promises";
import { pullOf, type Holder } from "../../domain/ledger/holder.js";
import { unsettledOf } from "../../domain/ledger/needs.js";
import { mayMerge } from "../../domain/ledger/trains.js";
import { quote } from "../../domain/render/prose.js";
import type { Refusal } from "../../domain/rules/refusal.js";
import type { Progress } from "../apply/apply-cleared.js";
import { reconcile } from "../ledger/reconcile.js";
import { closePull } from "../locking/close.js";
import { followBase } from "../looking/follow-base.js";
import { observe, type Look } from "../looking/look.js";
import { reportOutstanding } from "../merges/outstanding.js";
import type { Services } from "../services.js";
import { reseat } from "./coupling.js";
import { lookAtTrain, type Rider } from "./look-at-train.js";

/** Just after one merge, GitHub often declines the next with "Base branch was modified". */
const MERGE_PAUSES = [0, 1000, 3000];

const stop = (cause: string, remedy: string): Refusal => ({ kind: "problem", problem: { cause, remedy } });

/** Merges the riders of a train that has applied everything. Any other stops, with an issue. Returns those merged. */
export async function arrive(s: Services, look: Look, progress: Progress): Promise<Holder[]> {
  const { holder, survey, facts } = look;
  const { riders = [], authors } = facts;
  if (survey.problem || unsettledOf(await s.books.current(), holder, s.now()).length > 0) {
    const ways = "Here, `planlock plan` carries on with what is left, and `planlock rollback` undoes what was applied.";
    await reportOutstanding(s, look, {
      ...progress,
      reasons: [...progress.reasons, stop("No train runs until this one is through or undone.", ways)],
    });
    return [];
  }

  // The gates must be green before GitHub will merge.
  await reseat(s, riders, "applied");
  await reconcile(s);
  const merged: Holder[] = [];
  const reasons: Refusal[] = [];
  for (const rider of riders) {
    const declined = await merge(s, rider, survey.baseRef);
    if (declined === undefined) merged.push(rider.holder);
    else reasons.push(...(await leaveBehind(s, look, rider, declined)));
  }

  await s.workspace.fetchTip(survey.baseRef);
  const after = await lookAtTrain(s, { ...survey, riders, authors });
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
async function merge(s: Services, rider: Rider, branch: string): Promise<string | undefined> {
  let why: string | undefined;
  for (const pause of MERGE_PAUSES) {
    await sleep(pause);
    const pull = await s.pulls.get(pullOf(rider.holder) ?? 0);
    if (pull.state === "merged") return closePull(s, pull).then(() => undefined);
    if (pull.state !== "open" || pull.head !== rider.head || pull.baseRef !== branch)
      return "it was closed, pushed to or given another base meanwhile";
    if (!mayMerge(await s.books.current(), rider)) return "it has left the line";

    const merge = await s.pulls.merge(pull.number, rider.head, s.rules.train.method);
    if (merge.kind === "merged")
      return closePull(s, { ...pull, state: "merged", mergeCommit: merge.commit, closedAt: s.now() }).then(
        () => undefined,
      );
    why = merge.why;
  }
  return why;
}

/** Where nothing was applied to its stacks, no lock stays and no issue opens, so the rider itself is told. */
async function leaveBehind(s: Services, { holder }: Look, rider: Rider, why: string): Promise<Refusal[]> {
  const { locks, pulls } = await s.books.current();
  const isApplied = pulls[rider.holder]?.stacks.some(({ key }) => locks[key]?.holder === holder && locks[key].dirty);
  if (isApplied === false)
    await reseat(s, [rider], "off", [{ cause: `It could not be merged: ${quote(why)}.`, remedy: "" }]);
  const cause = `${rider.holder} is applied, but could not be merged: ${quote(why)}.`;
  return [stop(cause, "Merge it by hand, or comment `planlock rollback` here.")];
}
