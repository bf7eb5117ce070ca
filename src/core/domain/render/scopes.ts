// What people read about a repository that has several scopes.
import { comment, either, inOrder, push, type Advice } from "../advice.js";
import type { KnownScope } from "../ledger/scopes.js";
import type { Contest } from "../ledger/siblings.js";
import type { Problem } from "../problem.js";
import { quote } from "../text/quoting.js";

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

export const waysPast = (scope: KnownScope): Advice[] => [
  comment("plan", { note: "if that workflow does not start" }),
  retiring(scope, "if no workflow has those inputs any more"),
];

export const explainUnseen = (scope: KnownScope): Problem => ({
  cause: `Waiting for ${nameOfScope(scope)}.`,
  remedy: either(...waysPast(scope)),
});

/** A train merges what it has applied, and it can apply only its own scope's stacks. */
export const explainSpanning = (scope: KnownScope): Problem => ({
  cause: `A train applies the stacks of one workflow, and the pull request also needs ${nameOfScope(scope)}.`,
  remedy: comment("plan", { note: "for plans that the pull request applies by itself" }),
});
