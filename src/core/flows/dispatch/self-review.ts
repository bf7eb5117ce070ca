import { comment } from "../../domain/advice.js";
import { refusedFor, type Refused } from "../../domain/rules/outcome.js";
import { pullIn, splitOf, WAKER, type Actionable } from "../../domain/rules/request.js";
import type { Operation } from "../../domain/rules/router.js";
import { approvedOnlyBy, askerOf } from "../../domain/rules/self-review.js";
import { problemProse } from "../../domain/text/prose.js";
import { quote } from "../../domain/text/quoting.js";
import type { Ports } from "../ports.js";

/** Holds the apply job of a wake-up to its GitHub environment's "Prevent self-review". */
export async function refuseSelfReview(
  s: Ports<"comments" | "job" | "ledger" | "runs">,
  request: Actionable,
  { kind }: Operation,
): Promise<Refused | undefined> {
  if (request.actor !== WAKER || !splitOf(request) || (kind !== "apply" && kind !== "serve-branches")) return undefined;
  const asker = askerOf(await s.ledger.current(), pullIn(request));
  if (asker === undefined) return undefined;

  for (const environment of approvedOnlyBy(asker.login, await s.runs.approvalsOf(s.job.run))) {
    if (!(await s.runs.preventsSelfReview(environment))) continue;
    const problem = {
      cause: `${quote(asker.login)} both asked for this apply and approved its job, and ${quote(environment)} prevents self-review.`,
      remedy: comment(kind === "apply" ? "apply" : "sweep", {
        note: "for a new run, which somebody else must approve",
      }),
    };
    // The wake-up of a branch has no thread of its own to answer on.
    for (const pull of pullIn(request) === undefined ? asker.pulls : [])
      await s.comments.reply(pull, `${s.job.run}-self-review`, problemProse(problem));
    return refusedFor(problem);
  }
  return undefined;
}
