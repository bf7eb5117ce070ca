import type { Holder } from "../../domain/ledger/holder.js";
import type { Pull } from "../../domain/ledger/state.js";
import type { Command } from "../../domain/rules/commands.js";
import { refused, type Outcome, type Refused } from "../../domain/rules/outcome.js";
import { applyCleared } from "../apply/apply-cleared.js";
import type { Applying } from "../apply/apply-layers.js";
import { choose, observe, type Look } from "../looking/look.js";
import { observeAndPlan, replanOf } from "../plan/planning.js";
import { approve } from "../review/approve.js";
import { mergeReviewer } from "../review/merge-review.js";
import { deniedTo } from "../review/permissions.js";
import type { Services } from "../services.js";
import { arrive } from "../train/arrival.js";
import { lookAtTrain } from "../train/look-at-train.js";
import { lookAtBranch } from "./look-at-branch.js";
import { reportOutstanding, sumUp } from "./outstanding.js";
import { inTurn } from "./turns.js";

/** `plan`, `destroy`, `abandon` and `apply` on the issue for a branch's outstanding merges, or for its stopped train. */
export async function commandOnBranch(s: Services, holder: Holder, actor: string, command: Command): Promise<Outcome> {
  const seen = (await s.books.current()).pulls[holder];
  if (seen?.state !== "open")
    return s.share ? { result: "ignored", summary: "Nothing is outstanding." } : refused({ kind: "nothing-to-apply" });

  return inTurn(s, seen.baseRef, seen.head, async () => {
    const known = (await s.books.current()).pulls[holder];
    if (known?.state !== "open") return refused({ kind: "nothing-to-apply" });
    const look = await lookAgain(s, known);
    const usual: Applying = { look, reviewer: (pull) => mergeReviewer(s, look, pull) };
    const applying = await (command.name === "apply" ? observeAndApprove : amend)(s, usual, actor, command);
    if ("refusals" in applying) return applying;

    const progress = await applyCleared(s, applying);
    if (known.riders) await arrive(s, look, progress);
    else await reportOutstanding(s, look, progress);
    const inVain = command.name === "apply" && progress.results.length === 0 && progress.reasons.length > 0;
    return inVain ? refused(...progress.reasons) : sumUp(s, holder, progress.results, look);
  });
}

async function lookAgain(s: Services, known: Pull): Promise<Look> {
  const { baseRef: branch, head: at, riders } = known;
  if (riders) return lookAtTrain(s, { ...known, riders });
  await s.workspace.fetchCommits(at);
  return lookAtBranch(s, { branch, from: at, to: at, merges: [], commits: [], last: true });
}

async function observeAndApprove(
  s: Services,
  applying: Applying,
  actor: string,
  command: Command,
): Promise<Applying | Refused> {
  await observe(s, applying.look, "take");
  return approve(s, applying, actor, command);
}

async function amend(
  s: Services,
  applying: Applying,
  actor: string,
  { name, selector, reason }: Command,
): Promise<Applying | Refused> {
  const { look } = applying;
  const stacks = await choose(s, look, selector);
  const denied = await deniedTo(s, actor, name === "abandon" ? "apply" : "plan", look, stacks);
  if (denied.length > 0) return refused(...denied);

  const replan = replanOf(s, { stacks: name === "abandon" ? [] : stacks, destroy: name === "destroy", flags: "kept" });
  const planned = await observeAndPlan(s, look, "take", replan);
  const decision =
    name === "abandon" ? await s.books.commit({ kind: "abandoned", holder: look.holder, stacks, reason }) : planned;
  return decision.kind === "refused" ? refused(decision.refusal) : applying;
}
