import { Advice, comment, either, inOrder, push, waitFor } from "../advice.js";
import type { MergeObstacle } from "../ledger/refusal.js";
import { Problem } from "../problem.js";
import { names, quote } from "../text/quoting.js";

const OTHER_MODE = "choose another `mode`";

/** `setting` is the key of the configuration that chooses how planlock merges. */
export function explainObstacle(obstacle: MergeObstacle, branch: string, setting = "train.method"): Problem {
  const say = (cause: string, remedy: Advice) => ({ cause, remedy });
  const [base, again] = [quote(branch), comment("queue")];
  switch (obstacle.kind) {
    case "method":
      return say(
        `planlock merges by ${quote(obstacle.method)}, which this repository does not allow on ${base}.`,
        obstacle.allowed.length > 0
          ? `Set ${quote(setting)} on the default branch. The rules allow ${names(obstacle.allowed)}.`
          : "Change the branch's rules, which allow no way of merging.",
      );
    case "merge-queue":
      return say(
        `${base} requires GitHub's merge queue, so planlock cannot merge into it.`,
        either("Take that rule away", OTHER_MODE),
      );
    case "restricted":
      return say(
        `A ruleset restricts updates to ${base}, and this token may not bypass it.`,
        either("Pass `github-token` the token of a GitHub App that may", OTHER_MODE),
      );
    case "one-at-a-time":
      return say(
        `${base} requires a pull request to be up to date, so a train's first merge would keep the others out.`,
        either("Take that rule away, since a train plans on the tip anyway", "set `train.max_size` to 1"),
      );
    case "stacked":
      return say(
        "GitHub does not let planlock merge a pull request that is part of a stack.",
        inOrder("Take it out of the stack", again),
      );
    case "workflows":
      return say(
        "A job's token may not merge an edit of `.github/workflows`.",
        either(
          push("move that edit to a pull request of its own"),
          "pass `github-token` the token of a GitHub App that may",
        ),
      );
    case "unresolved":
      return say(`${base} requires conversations to be resolved, and one is not.`, inOrder("Resolve it", again));
    case "unsigned":
      return say(`${base} requires signed commits, and one is not signed.`, push("sign the commits"));
    case "behind":
      return say(
        `${base} requires a pull request to be up to date, and this one is not.`,
        inOrder("Update its branch", again),
      );
    case "undeployed":
      return say(
        `${base} requires a deployment to ${names(obstacle.environments)}, which this commit has not had.`,
        inOrder(waitFor("it to succeed"), again),
      );
    case "unchecked":
      return say(
        `${base} requires ${names(obstacle.checks)}, which has not passed.`,
        inOrder(waitFor("it to pass"), again),
      );
  }
}
