import { ofKind, pullAt } from "../../../domain/ledger/change.js";
import { holderOf } from "../../../domain/ledger/holder.js";
import { isDirty } from "../../../domain/ledger/locks.js";
import type { Refusal } from "../../../domain/ledger/refusal.js";
import type { StackRecord } from "../../../domain/ledger/stack-record.js";
import { viewOf } from "../../../domain/ledger/view.js";
import { explainVerdict } from "../../../domain/render/verdict.js";
import { shownAfter } from "../../../domain/rules/approvals.js";
import type { Command } from "../../../domain/rules/commands.js";
import { verdictOf } from "../../../domain/rules/gate.js";
import { isRefused, refused, type Outcome } from "../../../domain/rules/outcome.js";
import type { PullWork } from "../../../domain/rules/request.js";
import { trainObstacles } from "../../../domain/rules/train.js";
import { sentence } from "../../../domain/text/prose.js";
import { names } from "../../../domain/text/quoting.js";
import { deniedTo } from "../../access/permissions.js";
import { reviewerFor } from "../../pipeline/approve.js";
import { recordChange } from "../../pipeline/plan.js";
import type { DiscoveryPorts, Ports, ReviewPorts, SyncPorts } from "../../ports.js";
import { reconcile } from "../../sync/reconcile.js";
import { leaveHotfix } from "../pull-request/hotfix.js";
import { resolvePullRequest, type ResolvedPullRequest } from "../pull-request/resolve.js";
import { unmergeable } from "./unmergeable.js";

export async function queueCommand(
  s: SyncPorts & DiscoveryPorts & Ports<"branchRules" | "pulls">,
  request: PullWork,
  command: Command,
): Promise<Outcome> {
  const holder = holderOf(request.pull);
  if (command.undo) {
    const left = await s.ledger.commit({ kind: "train-left", holder });
    await reconcile(s, holder);
    return left.kind === "refused"
      ? refused(left.refusal)
      : { result: "done", summary: `${holder} has left the line.` };
  }
  if (s.rules.mode !== "train") return refused({ kind: "no-train" });

  const change = await resolvePullRequest(s, request);
  if (isRefused(change)) return change;
  const denied = await deniedTo(s, request.actor, "apply", change);
  const mayLeave = denied.length === 0 && !isDirty(await s.ledger.current(), holder);
  if (mayLeave && (await leaveHotfix(s, holder))) return queueCommand(s, request, command);
  const { ledger } = await recordChange(s, change, "keep");
  const refusals = [...denied, ...(await obstaclesTo(s, change))];
  if (!refusals.some(({ kind }) => kind === "needs-no-train")) {
    const rules = await s.branchRules.forMerging(change.baseRef);
    refusals.push(...(await unmergeable(s, change, rules)), ...bypassedEnvironments(change));
  }
  const unseen = shownAfter(request, pullAt(ledger, holder));
  if (refusals.length === 0 && unseen.length > 0) refusals.push({ kind: "shown-later", stacks: unseen });
  const queued =
    refusals.length === 0 ? await s.ledger.commit({ kind: "train-joined", holder, head: change.pull.head }) : undefined;
  const view = await reconcile(s, holder);
  if (queued?.kind === "refused") refusals.push(queued.refusal);
  if (refusals.length > 0 || !view) return refused(...refusals);
  return { result: "queued", summary: sentence(explainVerdict(verdictOf(view), view)) };
}

/** Every reason that would keep a pull request from being applied and then merged. */
export async function obstaclesTo(
  s: ReviewPorts & Ports<"notes" | "now">,
  change: ResolvedPullRequest,
): Promise<Refusal[]> {
  const { holder, head, baseRef, problem } = change;
  const ledger = await s.ledger.current();
  const [pull, view] = [pullAt(ledger, holder), ofKind(viewOf(ledger, holder, s.now()), "pull-request")];
  if (problem) return [problem];
  if (!pull || view?.head !== head || pull.baseRef !== baseRef) return [{ kind: "moved" }];

  const reviewOf = await reviewerFor(s, change, pull, { rule: { kind: "reviews" } });
  // A stack that the base has since taken out of the change needs no review.
  const review = (record: StackRecord) =>
    change.stacks.has(record.name) ? reviewOf(record) : { approvers: [], refusals: [] };
  return trainObstacles(view, review, change.details.draft);
}

/** With split jobs a train is one job, which only one GitHub environment can guard. */
function bypassedEnvironments({ stacks, request }: ResolvedPullRequest): Refusal[] {
  const guarded = [...stacks.values()].flatMap(({ stack }) =>
    request.split && (stack.githubEnvironment ?? "train") !== "train" ? stack.name : [],
  );
  const problem = {
    cause: `The train runs in the GitHub environment \`train-apply\`, and would bypass the environment of ${names(guarded)}.`,
    remedy: "Protect that environment instead, and set `github_environment: train` on the default branch.",
  };
  return guarded.length > 0 ? [{ kind: "problem", problem }] : [];
}
