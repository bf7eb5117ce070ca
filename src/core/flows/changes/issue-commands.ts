// `plan`, `destroy`, `abandon` and `apply` on the issue of a branch's outstanding merges, or of its stopped train.
import { Change, obstacleOf, type BranchChange, type TrainChange } from "../../domain/ledger/change.js";
import type { Holder } from "../../domain/ledger/holder.js";
import { interruptedAfter } from "../../domain/ledger/interruptions.js";
import { Refusal } from "../../domain/ledger/refusal.js";
import { rolledBackAfter } from "../../domain/ledger/spent-approvals.js";
import type { CommandRequest } from "../../domain/rules/request.js";
import type { Command } from "../../domain/rules/commands.js";
import { ignored, isRefused, refused, type Outcome, type Refused } from "../../domain/rules/outcome.js";
import { namedById } from "../../domain/rules/selection.js";
import { prose } from "../../domain/text/prose.js";
import { deniedTo } from "../access/permissions.js";
import type { Applied } from "../pipeline/apply-layers.js";
import { runPipeline } from "../pipeline/pipeline.js";
import { planChange, replanOf } from "../pipeline/plan.js";
import { resultOfMerges } from "../pipeline/report.js";
import { chooseAffected, type ResolvedChange } from "../pipeline/resolved.js";
import type { PipelinePorts, PlanPorts, Ports } from "../ports.js";
import { endDeadClaims } from "../sync/repair.js";
import { applyUpToTip, reportMerges } from "./branch/apply-merges.js";
import { withLease } from "./branch/lease.js";
import { isBranchCurrent, nextRange, resolveOutstanding } from "./branch/resolve.js";
import { mergeMembers } from "./train/merge-members.js";
import { fitsBranch, resolveTrain } from "./train/resolve.js";

export async function commandOnBranch(
  s: PipelinePorts & Ports<"authoring">,
  holder: Holder,
  { actor, at }: CommandRequest,
  command: Command,
): Promise<Outcome> {
  const seen = (await s.ledger.current()).changes[holder];
  if (seen?.state !== "open")
    return s.jobScope ? ignored("Nothing is outstanding.") : refused({ kind: "nothing-to-apply" });

  return withLease(s, seen.baseRef, seen.head, async () => {
    await endDeadClaims(s, (_, owner) => owner === holder);
    const caughtUp = seen.kind === "branch" ? await catchUp(s, seen.baseRef) : undefined;
    const known = (await s.ledger.current()).changes[holder];
    if (caughtUp && isRefused(caughtUp)) return caughtUp;
    if (caughtUp && known?.state !== "open") return { ...caughtUp, reply: prose(caughtUp.summary) };
    if (known?.state !== "open" || (known.kind !== "branch" && known.kind !== "train"))
      return refused({ kind: "nothing-to-apply" });
    const stacks = interruptedAfter(known, at);
    if (stacks.length > 0) return refused({ kind: "gate-shut", status: { kind: "interrupted" }, stacks });
    const isApply = command.name === "apply";
    const unread = isApply ? rolledBackAfter(namedById(command.selector, known.stacks), at) : [];
    if (unread.length > 0) return refused({ kind: "shown-later", stacks: unread });
    const { change, isCurrent, finish } = await resolveAgain(s, known);

    const amended = isApply ? undefined : await amend(s, change, known, actor, command);
    if (amended) return amended;
    return runPipeline(s, {
      change,
      ...(isApply && { plan: { locking: "take" }, approvedBy: { actor, command } }),
      apply: { rule: { kind: "source-pull-requests" }, isCurrent },
      report: async (applied): Promise<Outcome> => {
        await finish(applied);
        const inVain = isApply && applied.results.length === 0 && applied.refusals.length > 0;
        if (!inVain) return resultOfMerges(s, change, applied.results);
        const obstacle = obstacleOf((await s.ledger.current()).changes[holder] ?? known);
        return obstacle ? refused(obstacle) : refused(...applied.refusals);
      },
    });
  });
}

/** A command is for the branch as it is now, so the commits whose own run was lost come first. */
async function catchUp(s: PipelinePorts & Ports<"authoring">, branch: string): Promise<Outcome | undefined> {
  const { from, to, merges } = await nextRange(s, branch);
  return from === to && merges.length === 0 ? undefined : applyUpToTip(s, branch);
}

/** Resolves the change at the commit where it stopped, and says what follows its next apply. */
async function resolveAgain(s: PipelinePorts & Ports<"authoring">, known: BranchChange | TrainChange) {
  if (known.kind === "train") {
    const change = await resolveTrain(s, known);
    const isCurrent = () => fitsBranch(s, change);
    return { change, isCurrent, finish: (applied: Applied) => mergeMembers(s, change, applied) };
  }
  const change = await resolveOutstanding(s, known);
  const isCurrent = () => isBranchCurrent(s, change, known.head);
  return { change, isCurrent, finish: (applied: Applied) => reportMerges(s, change, applied) };
}

/** Plans stacks again, or decides the fate of deleted ones. */
async function amend(
  s: PlanPorts,
  change: ResolvedChange,
  known: Change,
  actor: string,
  { name, selector, reason }: Command,
): Promise<Refused | undefined> {
  // The issue may still list a stack that was added and removed again without an apply, and advise naming it.
  const hasLeft = (word: string) => !change.stacks.has(word) && known.stacks.some((record) => record.name === word);
  const words = selector.words.filter((word) => !hasLeft(word));
  const namesNone = words.length === 0 && selector.words.length > 0;
  const stacks = namesNone ? [] : await chooseAffected(s, change, { ...selector, words });
  const denied = await (name === "abandon"
    ? deniedToAbandon(s, actor, change, stacks)
    : deniedTo(s, actor, "plan", change, stacks));
  if (denied.length > 0) return refused(...denied);

  const replan = replanOf(s, {
    stacks: name === "abandon" ? [] : stacks,
    destroy: name === "destroy",
    options: "kept",
  });
  const planned = await planChange(s, change, { locking: "take", replan });
  const decision =
    name === "abandon" && !namesNone
      ? await s.ledger.commit({ kind: "abandoned", holder: change.holder, stacks, reason })
      : planned;
  return decision.kind === "refused" ? refused(decision.refusal) : undefined;
}

/** Where the earlier rules let nobody apply a stack, whoever may break glass may abandon it. It may have no plan to name. */
async function deniedToAbandon(
  s: Ports<"repository" | "rules" | "teams">,
  actor: string,
  change: ResolvedChange,
  stacks: string[],
): Promise<Refusal[]> {
  const denied = await deniedTo(s, actor, "apply", change, stacks);
  const others = denied.filter(({ kind }) => kind !== "earlier-rules");
  return others.length > 0 || denied.length === 0 ? others : deniedTo(s, actor, "apply_force", change, stacks);
}
