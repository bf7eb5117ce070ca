// What people read about a repository that has several scopes.
import { comment, either, inOrder, push, waitFor, type Advice } from "../advice.js";
import type { KnownScope } from "../ledger/scopes.js";
import type { Contest } from "../ledger/siblings.js";
import type { ChangeView } from "../ledger/view.js";
import type { Problem } from "../problem.js";
import { gateStateOf, verdictOf } from "../rules/gate.js";
import { sharedGateOf } from "../rules/shared-gate.js";
import { typed } from "../text/advice.js";
import { quote } from "../text/prose.js";
import { explainVerdict } from "./verdict.js";

/** Such as "`prod.yml` for `app`, `prod.tfvars`". */
export function nameOfScope({ workflows, workingDirectory, workspace, varFiles, tag }: KnownScope): string {
  const file = workflows.at(-1)?.file;
  const inputs = [workingDirectory, workspace, varFiles.at(-1)].flatMap((input) => input ?? []);
  return `${file ? quote(file) : "a workflow"} for ${(inputs.length > 0 ? inputs : [tag]).map(quote).join(", ")}`;
}

const retiring = ({ tag }: KnownScope, note?: string): Advice => comment("retire", { words: [tag], note });

export function explainContest({ scope, stack, deleted }: Contest): Problem {
  if (deleted !== undefined) {
    return {
      cause: `${quote(deleted)} is deleted from one workflow, and another has a stack with the same state.`,
      remedy: comment("abandon", { words: [deleted], note: ", which leaves the state to that workflow" }),
    };
  }
  return {
    cause: `Two workflows plan the state of ${quote(stack)}. The other is ${nameOfScope(scope)}.`,
    remedy: inOrder(
      "remove one of the two, or give it a `workspace` or `backend-config` of its own",
      retiring(scope, "if it was the other"),
    ),
  };
}

const waysPast = (scope: KnownScope): Advice[] => [
  comment("plan", { note: "if that workflow does not start" }),
  retiring(scope, "if no workflow has those inputs any more"),
];

export const explainUnseen = (scope: KnownScope): Problem => ({
  cause: `Waiting for ${nameOfScope(scope)}.`,
  remedy: either(...waysPast(scope)),
});

/** The gate's description. It is all that a pull request shows until a workflow with stacks in it has run. */
export function describeGate(view: ChangeView): string {
  const { holdup } = sharedGateOf(view);
  switch (holdup?.kind) {
    case undefined:
      return explainVerdict(verdictOf(view), view).cause;
    case "contested":
      return explainContest(holdup).cause;
    case "unseen":
      return `${explainUnseen(holdup.scope).cause} If it does not start, comment ${typed("plan")}.`;
    case "shut":
      return `In ${nameOfScope(holdup.scope)}: ${explainVerdict(verdictOf(holdup.view), holdup.view).cause}`;
  }
}

/** A comment speaks for its own scope. Nothing edits it when another scope moves on, so it must stay true then. */
export function explainComment(view: ChangeView): Problem {
  const { holdup } = sharedGateOf(view);
  if (holdup?.kind === "contested") return explainContest(holdup);
  const verdict = verdictOf(view);
  const own = explainVerdict(verdict, view);
  if (!holdup || gateStateOf(verdict) !== "success") return own;
  const afterIt = inOrder(waitFor(`${nameOfScope(holdup.scope)} to pass too`), own.remedy);
  return { cause: own.cause, remedy: either(afterIt, ...waysPast(holdup.scope)) };
}

/** A train merges what it has applied, and it can apply only its own scope's stacks. */
export const explainSpanning = (scope: KnownScope): Problem => ({
  cause: `A train applies the stacks of one workflow, and the pull request also needs ${nameOfScope(scope)}.`,
  remedy: either(push("move one workflow's changes to a pull request of their own"), ...waysPast(scope)),
});
