import { holderOf } from "../../../domain/ledger/holder.js";
import { viewOf } from "../../../domain/ledger/view.js";
import type { Problem } from "../../../domain/problem.js";
import { explainVerdict } from "../../../domain/render/verdict.js";
import type { Command } from "../../../domain/rules/commands.js";
import { gateName, verdictOf } from "../../../domain/rules/gate.js";
import { refused, type Outcome } from "../../../domain/rules/outcome.js";
import { mergeRefusals, type Refusal } from "../../../domain/rules/refusal.js";
import { names, quote, sentence } from "../../../domain/text/prose.js";
import { deniedTo } from "../../access/permissions.js";
import { observe, resolvePullRequest, type PullWork, type ResolvedPullRequest } from "../../pipeline/resolved.js";
import { pullReviewer } from "../../pipeline/review.js";
import type { Services } from "../../ports.js";
import { reconcile } from "../../sync/reconcile.js";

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

  const change = await resolvePullRequest(s, request);
  if ("refusals" in change) return change;
  await observe(s, change, "keep");
  const refusals = [
    ...(await deniedTo(s, request.actor, "apply", change)),
    ...(await obstaclesTo(s, change)),
    ...(await unmergeable(s, change)),
  ];
  const queued =
    refusals.length === 0 ? await s.books.commit({ kind: "queued", holder, head: change.pull.head }) : undefined;
  const view = await reconcile(s, holder);
  if (queued?.kind === "refused") refusals.push(queued.refusal);
  if (refusals.length > 0 || !view) return refused(...refusals);
  return { result: "queued", summary: sentence(explainVerdict(verdictOf(view), view)) };
}

/** All that would keep a pull request from being applied and then merged. */
export async function obstaclesTo(s: Services, change: ResolvedPullRequest): Promise<Refusal[]> {
  const { holder, survey } = change;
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
  const reviewOf = await pullReviewer(s, change, holder, pull);
  return mergeRefusals([
    ...(change.pull.draft ? [{ kind: "draft" as const }] : []),
    ...(verdict.kind === "train" ? [] : [{ kind: "problem" as const, problem: explainVerdict(verdict, view) }]),
    ...view.stacks.flatMap(({ entry, status }) =>
      status.kind === "on-merge" && change.stacks.has(entry.name) ? reviewOf(entry).refusals : [],
    ),
  ]);
}

/** What the repository's own settings would have against the train, once it had applied. */
async function unmergeable(s: Services, { pull, stacks }: ResolvedPullRequest): Promise<Refusal[]> {
  const { method } = s.rules.train;
  const problems: Problem[] = [];
  if (await s.repository.forbids(method)) {
    problems.push({
      cause: `The train merges by ${quote(method)}, which this repository does not allow.`,
      remedy: "Set `train.method` on the default branch.",
    });
  }

  const gate = gateName(pull.baseRef, s.defaultBranch);
  const required = ((await s.probes.requiredChecks(pull.baseRef)) ?? []).filter(
    (name) => name !== gate && name !== "planlock/plan",
  );
  const reported = required.length > 0 ? await s.checks.others(pull.head, []) : [];
  const lacking = required.filter((name) => !reported.some((check) => check.name === name && check.state === "passed"));
  if (lacking.length > 0)
    problems.push({
      cause: `${quote(pull.baseRef)} requires ${names(lacking)}, which has not passed.`,
      remedy: "Comment `planlock queue` once it has.",
    });

  // With split jobs a train is one job, which only one GitHub environment can guard.
  const guarded = [...stacks.values()].flatMap(({ stack }) =>
    s.defers && (stack.githubEnvironment ?? "train") !== "train" ? stack.name : [],
  );
  if (guarded.length > 0) {
    problems.push({
      cause: `The train runs in the GitHub environment \`train-apply\`, and would pass by that of ${names(guarded)}.`,
      remedy: "Protect that environment instead, and set `github_environment: train` on the default branch.",
    });
  }
  return problems.map((problem) => ({ kind: "problem", problem }));
}
