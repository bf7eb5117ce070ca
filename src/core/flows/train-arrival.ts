import { pullOf, type Holder } from "../domain/ledger/holder.js";
import { unsettledOf } from "../domain/ledger/needs.js";
import { quote } from "../domain/render/prose.js";
import type { Refusal } from "../domain/rules/refusal.js";
import type { Progress } from "./apply-cleared.js";
import { closePull } from "./close.js";
import { followBase } from "./follow-base.js";
import { lookAtTrain } from "./look-at-train.js";
import { observe, type Look } from "./look.js";
import { reportOutstanding } from "./outstanding.js";
import { reconcile } from "./reconcile.js";
import type { Services } from "./services.js";
import { reseat } from "./train-coupling.js";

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
    const declined = await merge(s, rider.holder, rider.head);
    if (declined === undefined) merged.push(rider.holder);
    else
      reasons.push(
        stop(
          `${rider.holder} is applied, but could not be merged: ${quote(declined)}.`,
          "Merge it by hand, or comment `planlock rollback` here.",
        ),
      );
  }

  await s.workspace.fetchTip(survey.baseRef);
  const after = await lookAtTrain(s, { ...survey, riders, authors });
  await observe(s, after, "keep");
  const mismatch = stop(
    `${quote(survey.baseRef)} does not match what the train applied.`,
    "Repair it in a pull request, with `planlock adopt`.",
  );
  await reportOutstanding(s, after, { results: progress.results, reasons: reasons.length > 0 ? reasons : [mismatch] });
  // A merge by the job's token fires no event.
  await followBase(s, survey.baseRef);
  return merged;
}

/** Returns why it was declined. */
async function merge(s: Services, rider: Holder, head: string): Promise<string | undefined> {
  const number = pullOf(rider) ?? 0;
  const pull = await s.pulls.get(number);
  if (pull.state === "merged") return void (await closePull(s, pull));
  if (pull.state !== "open" || pull.head !== head) return "it was closed or pushed to meanwhile";

  const merge = await s.pulls.merge(number, head, s.rules.train.method);
  if (merge.kind === "declined") return merge.why;
  await closePull(s, { ...pull, state: "merged", mergeCommit: merge.commit, closedAt: s.now() });
  return undefined;
}
