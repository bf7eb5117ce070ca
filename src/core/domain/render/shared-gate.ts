// What a gate and a comment say where several scopes share the gate.
import { either, inOrder, waitFor } from "../advice.js";
import type { ChangeView } from "../ledger/view.js";
import type { Problem } from "../problem.js";
import { gateStateOf, verdictOf } from "../rules/gate.js";
import { fitProblem, placeOf } from "../rules/place.js";
import { sharedGateOf } from "../rules/shared-gate.js";
import { typed } from "../text/advice.js";
import { ADD_WORKFLOW_FIRST, explainContest, explainRemoved, explainUnseen, isProposed, waysPast } from "./scopes.js";
import { nameOfScope } from "../ledger/scope-name.js";
import { explainVerdict } from "./verdict.js";

/** The gate's description. It is all that a pull request shows until a workflow with stacks in it has run. */
export function describeGate(view: ChangeView): string {
  const { holdup } = sharedGateOf(view);
  if (holdup?.scope.removed)
    return `${explainRemoved(holdup.scope).cause} Comment ${typed("retire", [holdup.scope.tag])}.`;
  switch (holdup?.kind) {
    case undefined: {
      // Whichever workflow ends last sets the gate, even one that has no stack in the change.
      const other =
        view.stacks.length === 0 && verdictOf(view).kind === "settled"
          ? view.shared?.siblings.find((each) => each.view?.stacks.length)?.view
          : undefined;
      return explainVerdict(verdictOf(other ?? view), other ?? view).cause;
    }
    case "contested":
      return explainContest(holdup).cause;
    case "unseen":
      if (holdup.scope.unlisted && !isProposed(holdup.scope))
        return `${explainUnseen(holdup.scope).cause} Comment ${typed("plan")} for the way on.`;
      return `${explainUnseen(holdup.scope).cause} If it does not start, ${isProposed(holdup.scope) ? "add it in a pull request of its own" : `comment ${typed("plan")}`}.`;
    case "shut":
      return `In ${nameOfScope(holdup.scope)}: ${describeGate(holdup.view)}`;
  }
}

/** A comment speaks for its own scope. Nothing edits it when another scope moves on, so it must stay true then. */
export function explainComment(view: ChangeView): Problem {
  const { holdup } = sharedGateOf(view);
  if (holdup?.kind === "contested") return fitProblem(explainContest(holdup), placeOf(view.holder));
  const verdict = verdictOf(view);
  const own = explainVerdict(verdict, view);
  const isReady = verdict.kind === "stacks" && verdict.status.kind === "ready" && view.kind === "pull-request";
  if (isReady && view.shared?.own.deployed === false) return { cause: own.cause, remedy: ADD_WORKFLOW_FIRST };
  if (!holdup || gateStateOf(verdict) !== "success") return own;
  const afterIt = inOrder(waitFor(`${nameOfScope(holdup.scope)} to pass too, as its own comment advises`), own.remedy);
  return { cause: own.cause, remedy: either(afterIt, ...waysPast(holdup.scope)) };
}
