import { APPROVE, comment, either } from "../advice.js";
import { pullOf } from "../ledger/holder.js";
import type { TrainRefusal } from "../ledger/refusal.js";
import type { Problem } from "../problem.js";
import { joined, names, quote } from "../text/quoting.js";
import { explainObstacle } from "./merge-obstacles.js";
import { explainSpanning } from "./scopes.js";

/** Why a train has left a member out, or has stopped. A member's notice ends with its own next step. */
export function explainTrain(refusal: TrainRefusal): Problem {
  switch (refusal.kind) {
    case "member-conflicts":
      return { cause: `It conflicts with ${joined(refusal.ahead)}, ahead of it, in ${names(refusal.paths)}.` };
    case "member-interacts":
      return { cause: `Its changes interact with those of ${joined(refusal.ahead)}, ahead of it.` };
    case "member-differs":
      return { cause: `Its plan on the tip of ${quote(refusal.branch)} is not the reviewed one.` };
    case "member-replanned":
      return { cause: "Its new plan is not the approved one, and needs a new approval.", remedy: APPROVE };
    case "unmergeable":
      return explainObstacle(refusal.obstacle, refusal.branch);
    case "member-spans":
      return explainSpanning(refusal.scope);
    case "member-failed":
      return { cause: `Its apply of ${quote(refusal.stack)} failed, and was rolled back.` };
    case "member-unmerged":
      return { cause: `It could not be merged: ${quote(refusal.why)}.` };
    case "train-undone":
      return { cause: "Its train stopped, and has been undone." };
    case "applied-unmerged":
      return {
        cause: `${refusal.holder} is applied, but could not be merged: ${quote(refusal.why)}.`,
        remedy: either(
          { kind: "merge", pull: pullOf(refusal.holder), note: "by hand" },
          comment("rollback", { on: "here" }),
        ),
      };
    case "train-unfinished":
      return {
        cause: "No train runs until this one is finished or undone.",
        remedy: either(
          comment("plan", { on: "here", note: "to carry on with what is left" }),
          comment("rollback", { on: "here", note: "to undo what was applied" }),
        ),
      };
    case "train-overtaken":
      return {
        cause: `${quote(refusal.branch)} has changed this train's stacks since the train was built, so it cannot be finished.`,
        remedy: either(comment("rollback", { on: "here", note: ", which plans its tip" }), {
          kind: "open-pull-and-adopt",
          stacks: refusal.stacks,
        }),
      };
    case "train-mismatch":
      return {
        cause: `${quote(refusal.branch)} does not match what the train applied.`,
        remedy: comment("rollback", { on: "here", note: ", which plans its tip" }),
      };
  }
}
