import { holderOf } from "../domain/ledger/holder.js";
import { viewOf } from "../domain/ledger/view.js";
import { sentence } from "../domain/render/prose.js";
import { explainVerdict } from "../domain/render/verdict.js";
import type { Command } from "../domain/rules/commands.js";
import { verdictOf } from "../domain/rules/gate.js";
import { refused, type Outcome } from "../domain/rules/outcome.js";
import { mergeRefusals, type Refusal } from "../domain/rules/refusal.js";
import { lookAt, observe, type PullLook, type PullWork } from "./look.js";
import { deniedTo } from "./permissions.js";
import { reconcile } from "./reconcile.js";
import { pullReviewer } from "./review.js";
import type { Services } from "./services.js";

export async function queueCommand(s: Services, request: PullWork, { undo }: Command): Promise<Outcome> {
  const holder = holderOf(request.pull);
  if (undo) {
    const left = await s.books.commit({ kind: "dequeued", holder });
    await reconcile(s, holder);
    return left.kind === "refused"
      ? refused(left.refusal)
      : { result: "done", summary: `${holder} has left the line.` };
  }
  if (s.rules.mode !== "train") return refused({ kind: "no-train" });

  const look = await lookAt(s, request);
  if ("refusals" in look) return look;
  await observe(s, look, "keep");
  const refusals = [...(await deniedTo(s, request.actor, "apply", look)), ...(await obstaclesTo(s, look))];
  const queued =
    refusals.length === 0 ? await s.books.commit({ kind: "queued", holder, head: look.pull.head }) : undefined;
  const view = await reconcile(s, holder);
  if (queued?.kind === "refused") refusals.push(queued.refusal);
  if (refusals.length > 0 || !view) return refused(...refusals);
  return { result: "queued", summary: sentence(explainVerdict(verdictOf(view), view)) };
}

/** All that would keep a pull request from being applied and then merged. */
export async function obstaclesTo(s: Services, look: PullLook): Promise<Refusal[]> {
  const { holder, survey } = look;
  const ledger = await s.books.current();
  const [pull, view] = [ledger.pulls[holder], viewOf(ledger, holder, s.now())];
  if (survey.problem) return [{ kind: "problem", problem: survey.problem }];
  if (!pull || view?.head !== survey.head || pull.baseRef !== survey.baseRef) return [{ kind: "moved" }];

  const verdict = verdictOf(view);
  if (verdict.kind === "settled")
    return [
      {
        kind: "problem",
        problem: { cause: "Nothing here needs an apply, and the gate is green.", remedy: "Merge it." },
      },
    ];
  const reviewOf = await pullReviewer(s, look, holder, pull);
  return mergeRefusals([
    ...(look.pull.draft ? [{ kind: "draft" as const }] : []),
    ...(verdict.kind === "train" ? [] : [{ kind: "problem" as const, problem: explainVerdict(verdict, view) }]),
    ...view.stacks.flatMap(({ entry, standing }) =>
      standing.kind === "on-merge" && look.stacks.has(entry.name) ? reviewOf(entry).refusals : [],
    ),
  ]);
}
