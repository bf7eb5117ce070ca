import type { Pull } from "../../../domain/ledger/change.js";
import type { Holder } from "../../../domain/ledger/holder.js";
import type { Command } from "../../../domain/rules/commands.js";
import { refused, type Outcome, type Refused } from "../../../domain/rules/outcome.js";
import { deniedTo } from "../../access/permissions.js";
import { applyCleared } from "../../pipeline/apply.js";
import type { Applying } from "../../pipeline/apply-layers.js";
import { approve } from "../../pipeline/approve.js";
import { mergeReviewer } from "../../pipeline/merge-review.js";
import { observeAndPlan, replanOf } from "../../pipeline/plan.js";
import { reportOutstanding, sumUp } from "../../pipeline/report.js";
import { choose, observe, type ResolvedChange } from "../../pipeline/resolved.js";
import type { Services } from "../../ports.js";
import { arrive } from "../train/merge-members.js";
import { resolveTrain } from "../train/resolve.js";
import { withLease } from "./lease.js";
import { resolveBranch } from "./resolve.js";

/** `plan`, `destroy`, `abandon` and `apply` on the issue for a branch's outstanding merges, or for its stopped train. */
export async function commandOnBranch(s: Services, holder: Holder, actor: string, command: Command): Promise<Outcome> {
  const seen = (await s.books.current()).pulls[holder];
  if (seen?.state !== "open")
    return s.share ? { result: "ignored", summary: "Nothing is outstanding." } : refused({ kind: "nothing-to-apply" });

  return withLease(s, seen.baseRef, seen.head, async () => {
    const known = (await s.books.current()).pulls[holder];
    if (known?.state !== "open") return refused({ kind: "nothing-to-apply" });
    const change = await lookAgain(s, known);
    const usual: Applying = { change, reviewer: (pull) => mergeReviewer(s, change, pull) };
    const applying = await (command.name === "apply" ? observeAndApprove : amend)(s, usual, actor, command);
    if ("refusals" in applying) return applying;

    const progress = await applyCleared(s, applying);
    if (known.riders) await arrive(s, change, progress);
    else await reportOutstanding(s, change, progress);
    const inVain = command.name === "apply" && progress.results.length === 0 && progress.reasons.length > 0;
    return inVain ? refused(...progress.reasons) : sumUp(s, holder, progress.results, change);
  });
}

async function lookAgain(s: Services, known: Pull): Promise<ResolvedChange> {
  const { baseRef: branch, head: at, riders } = known;
  if (riders) return resolveTrain(s, { ...known, riders });
  await s.workspace.fetchCommits(at);
  return resolveBranch(s, { branch, from: at, to: at, merges: [], commits: [], last: true });
}

async function observeAndApprove(
  s: Services,
  applying: Applying,
  actor: string,
  command: Command,
): Promise<Applying | Refused> {
  await observe(s, applying.change, "take");
  return approve(s, applying, actor, command);
}

async function amend(
  s: Services,
  applying: Applying,
  actor: string,
  { name, selector, reason }: Command,
): Promise<Applying | Refused> {
  const { change } = applying;
  const stacks = await choose(s, change, selector);
  const denied = await deniedTo(s, actor, name === "abandon" ? "apply" : "plan", change, stacks);
  if (denied.length > 0) return refused(...denied);

  const replan = replanOf(s, { stacks: name === "abandon" ? [] : stacks, destroy: name === "destroy", flags: "kept" });
  const planned = await observeAndPlan(s, change, "take", replan);
  const decision =
    name === "abandon" ? await s.books.commit({ kind: "abandoned", holder: change.holder, stacks, reason }) : planned;
  return decision.kind === "refused" ? refused(decision.refusal) : applying;
}
