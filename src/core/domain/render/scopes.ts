// What people read about a repository that has several scopes.
import { comment, either, inOrder, push, withRemark, type Advice } from "../advice.js";
import { nameOfScope } from "../ledger/scope-name.js";
import { hidesStates, type Contest, type KnownScope } from "../ledger/scopes.js";
import type { Problem } from "../problem.js";
import { prose } from "../text/prose.js";
import { quote } from "../text/quoting.js";

export const renderScope = (scope: KnownScope): string => `**Workflow:** ${prose(nameOfScope(scope))}`;

/** Several workflows may have stacks of one name, so a reply says whose it is. */
export const fromScope = (scope: KnownScope | undefined, text: string): string =>
  scope ? `${text}\n\n${renderScope(scope)}` : text;

export const issueFromScope = (scope: KnownScope | undefined, { title, body }: { title: string; body: string }) => ({
  title: scope ? `${title} (${nameOfScope(scope).replaceAll("`", "")})` : title,
  body: scope ? `${renderScope(scope)}\n\n${body}` : body,
});

const retiring = ({ tag }: KnownScope, note?: string): Advice => comment("retire", { words: [tag], note });

const WAYS_TO_KNOW: Record<NonNullable<Contest["undecided"]>, Advice> = {
  unasked: comment("sweep", { note: "if that workflow does not start" }),
  unopened: inOrder("run that workflow's drift check, which opens each of its stacks", comment("plan")),
  behind: comment("plan", { note: "if that workflow does not start" }),
};

export function explainContest({ scope, stack, deleted, isKept, undecided }: Contest): Problem {
  if (undecided) {
    return {
      cause: `It is not known yet whether ${nameOfScope(scope)} uses the state of ${quote(stack)}.`,
      remedy: either(
        scope.removed ? retiring(scope) : WAYS_TO_KNOW[undecided],
        !isKept && comment("abandon", { words: [stack], note: "to leave that state as it is" }),
      ),
    };
  }
  if (isKept) {
    return {
      cause: `${quote(stack)} has the state of another workflow's stack. That workflow is ${nameOfScope(scope)}.`,
      remedy: scope.removed
        ? retiring(scope)
        : either(
            push("give it a state of its own"),
            hidesStates(scope) && comment("sweep", { note: "if that workflow has given the state up since" }),
          ),
    };
  }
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

/** No comment starts a workflow that only a pull request has. */
export const isProposed = ({ unseen, deployed }: KnownScope): boolean => unseen !== undefined && !deployed;

export const ADD_WORKFLOW_FIRST: Advice = withRemark(
  "A comment starts only the workflows of the default branch, so a new one cannot apply yet.",
  push("keep only the workflow and its stack's backend, and propose the rest once that is merged"),
);

export function waysPast(scope: KnownScope): Advice[] {
  if (isProposed(scope)) return [push("move that workflow to a pull request of its own, if it does not start")];
  if (scope.unlisted)
    return [inOrder(comment("sweep"), retiring(scope, "if that has started every job of the matrix"))];
  return [
    comment("plan", { note: "if that workflow does not start" }),
    retiring(scope, scope.unseen ? "if it never runs" : "if no workflow has those inputs any more"),
  ];
}

export const explainStillRun = (scope: KnownScope): Problem => ({
  cause: `The default branch still runs ${nameOfScope(scope)}, so gates must go on waiting for it.`,
  remedy: either(comment("plan", { note: "to start it" }), "remove or disable that workflow first"),
});

export const explainRemoved = (scope: KnownScope): Problem => ({
  cause: `${nameOfScope(scope)} has been removed.`,
  remedy: either(retiring(scope), "restore that workflow"),
});

export const explainUnseen = (scope: KnownScope): Problem =>
  scope.removed
    ? explainRemoved(scope)
    : { cause: `Waiting for ${nameOfScope(scope)}.`, remedy: either(...waysPast(scope)) };

/** A train merges what it has applied, and it can apply only its own scope's stacks. */
export const explainSpanning = (scope: KnownScope): Problem => ({
  cause: `A train applies the stacks of one workflow, and the pull request also needs ${nameOfScope(scope)}.`,
  remedy: comment("plan", { note: "for plans that the pull request applies by itself" }),
});
