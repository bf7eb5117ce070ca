import type { Problem } from "../problem.js";
import type { Permission } from "../rules/access.js";
import { verdictOf } from "../rules/gate.js";
import type { Discounted, Quorum, Refusal } from "../rules/refusal.js";
import { fullestDraft, plural } from "../text/markdown.js";
import { commandFor, joined, names, problemProse, prose, quote, shortCommit } from "../text/prose.js";
import { describeDifference } from "./differences.js";
import { nameOf } from "./holder-name.js";
import { explainCycle, explainFreeze, explainStatus, explainWait } from "./stack-status.js";
import { explainVerdict } from "./verdict.js";

const DISCOUNTED: Record<Discounted["why"], string> = {
  author: "wrote the change",
  pusher: "last changed the diff",
  early: "approved before this diff and plan were shown",
};

const PERMISSIONS: Record<Permission, string> = {
  plan: "plan",
  apply: "apply",
  apply_force: "break glass on",
  unlock: "unlock",
};

export function describeQuorum({ count, from, because }: Quorum): string {
  const approvals = count === 1 ? "an approval" : `${count} approvals`;
  const whose =
    from.length > 0 ? ` from ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(from.map(quote))}` : "";
  if (!because) return approvals + whose;
  return `${approvals}${whose} (${because.kind === "owns" ? `for ${quote(because.file)}` : `it destroys ${plural(because.count, "object")}`})`;
}

export function explain(refusal: Refusal): Problem {
  const say = (cause: string, remedy: string) => ({ cause, remedy });
  switch (refusal.kind) {
    case "problem":
      return refusal.problem;
    case "fork":
      return say(
        "This pull request comes from a fork, and planlock runs no fork's code.",
        "Review it, push its commits to a branch of this repository, and open a pull request from there.",
      );
    case "no-access":
      return say(
        `${quote(refusal.actor)} lacks the ${refusal.needs} role that this needs.`,
        `Ask somebody with ${refusal.needs} access to do it.`,
      );
    case "closed":
      return say("This pull request is closed.", "Reopen it, or open a new one.");
    case "draft":
      return say("This pull request is a draft.", "Mark it ready for review.");
    case "other-scope":
      return say(
        `This pull request was planned with other \`working-directory\` and \`workspace\` inputs than this job has: ${quote(refusal.scope.workingDirectory ?? "none")} and ${quote(refusal.scope.workspace ?? "none")}.`,
        "Keep one planlock workflow, alike on this branch and the default branch, and push again.",
      );
    case "superseded":
      return say("A newer run has taken this pull request over.", "See its comment for the result.");
    case "moved":
      return say(
        "The pull request or its plan changed while this run was preparing.",
        "Read the new plan, and give the command again.",
      );
    case "lock-lost":
      return say(`This pull request no longer has the lock on ${quote(refusal.stack)}.`, "Give the command again.");
    case "frozen":
      return explainFreeze(refusal.freeze);
    case "changes-requested":
      return say(
        `${names(refusal.by) || "A reviewer"} requested changes.`,
        "Get their approval, or have that review dismissed.",
      );
    case "review-required":
      return say("The branch's own rules still require a review.", "Get the reviews that the merge box lists.");
    case "needs-approval": {
      const { stacks, quorum, have, discounted } = refusal;
      const why = joined(discounted.slice(0, 5).map(({ login, why }) => `${quote(login)} ${DISCOUNTED[why]}`));
      return say(
        `The plan of ${names(stacks)} needs ${describeQuorum(quorum)}${have > 0 ? `, and has ${have}` : ""}${why && `, and ${why}`}.`,
        "Ask another person with write access to approve it, then comment `planlock apply`.",
      );
    }
    case "reviews-awaited":
      return say(`A review is still awaited from ${names(refusal.from)}.`, "Get it, or withdraw the request.");
    case "checks": {
      const { failed, pending } = refusal;
      const facts = [
        failed.length > 0 && `${names(failed)} failed`,
        pending.length > 0 && `${names(pending)} has not finished`,
      ];
      return say(
        `Other checks must pass first: ${facts.filter(Boolean).join(", and ")}.`,
        "Comment `planlock apply` once they have.",
      );
    }
    case "no-codeowners":
      return say(
        "The rules ask for code owners' approval, but the default branch has no CODEOWNERS file.",
        "Add one there, or switch `codeowners` off.",
      );
    case "promotion-unmatched":
      return say(
        `${names(refusal.stacks)} is promoted from no stack: its \`promote_from\` matches none that this job finds, so nothing has proved this code.`,
        "Correct that rule on the default branch first, in a pull request that changes nothing else. A job with `working-directory` finds no other stack.",
      );
    case "earlier-rules":
      return say(
        refusal.why === "lost"
          ? `The rules from before this change to ${names(refusal.stacks)} cannot be read, since a force-push has lost their commit ${quote(shortCommit(refusal.commit))}.`
          : `The rules from before this change to ${names(refusal.stacks)}, at ${quote(shortCommit(refusal.commit))}, cannot be met: one of them matches nothing.`,
        "A maintainer can read the plan, and comment `planlock apply PLAN_ID --break-glass --reason WHY`.",
      );
    case "differs":
      return say(
        `The new plan of ${quote(refusal.stack)} is not the reviewed one. ${refusal.differences.slice(0, 8).map(describeDifference).join(" ")}${refusal.differences.length > 8 ? ` And ${refusal.differences.length - 8} more.` : ""}`,
        "It needs a new approval before it is applied.",
      );
    case "shown-later":
      return say(
        `The diff or the plan of ${names(refusal.stacks)} is newer than this command.`,
        "Read it, and give the command again.",
      );
    case "unreviewed":
      return say(
        `No pull request showed this plan of ${names(refusal.stacks)}.`,
        "It needs an approval before it is applied.",
      );
    case "applies-on-merge":
      return refusal.mode === "train"
        ? say("This repository applies in trains.", "Get the plan approved, and comment `planlock queue`.")
        : say("This repository applies after the merge.", "Get the plan approved, and merge the pull request.");
    case "no-train":
      return say("This repository runs no trains.", "Set `mode: train` on the default branch to have them.");
    case "needs-no-train":
      return say("Nothing here needs an apply, and the gate is green.", "Merge it.");
    case "gate-shut":
      return explainVerdict(verdictOf(refusal.view), refusal.view);
    case "not-queued":
      return say("This pull request is not in line for the train.", "`planlock queue` puts it there.");
    case "under-way":
      return say("The train has begun to apply this pull request.", "Wait for its result.");
    case "nothing-to-roll-back":
      return say(
        "No stack is dirty here, so there is nothing to roll back.",
        "If the apply of a merge failed, comment on the issue that says so. To undo what was merged and applied, revert it in a new pull request.",
      );
    case "no-sandbox":
      return say(
        refusal.stacks.length > 0
          ? `The default branch allows no sandbox of ${names(refusal.stacks)}.`
          : "No stack here may be, or has been, copied to a sandbox.",
        "Name a stack that `sandbox.tag_query` matches on the default branch.",
      );
    case "needs-plan-id":
      return say(
        "Here the command is also the approval, so it must name a plan that is shown now.",
        "Comment `planlock apply` with the id that is shown beside the plan.",
      );
    case "not-permitted":
      return say(
        `\`access_control\` does not let ${quote(refusal.actor)} ${PERMISSIONS[refusal.permission]}${refusal.stacks.length > 0 ? ` ${names(refusal.stacks)}` : ""}.`,
        refusal.allowed.length > 0
          ? `Ask one of ${names(refusal.allowed)}.`
          : "The rule allows nobody: change it on the default branch.",
      );
    case "unmatched":
      return say(
        `No entry of ${quote(refusal.section)} matches ${names(refusal.stacks)}.`,
        'Add one on the default branch, such as a last one with `tag_query: ""`.',
      );
    case "unreadable-team":
      return say(
        `This job cannot read who is in the team ${quote(refusal.team)}.`,
        "Check its name, and pass `teams-token` a token that may read the organisation's members: a job's own token never can.",
      );
    case "busy":
      return say(
        `Run ${refusal.run} is applying this branch's merges.`,
        "That run applies each merge in order. Give any command again once it has ended.",
      );
    case "not-ready":
      return explainStatus(refusal.status, [refusal.stack]);
    case "nothing-to-apply":
      return say(
        "Nothing is left to apply: each plan is empty or has already been used.",
        "Comment `planlock plan` to plan again.",
      );
    case "state-shared":
      return say(
        `${quote(refusal.stack)} uses the state of ${quote(refusal.other)} under another lock.`,
        "Give each its own state. If they are meant to share one, give both the same `state_id`.",
      );
    case "waiting":
      return explainWait(refusal.wait);
    case "cycle":
      return explainCycle(refusal.holders);
    case "dirty": {
      const repair = refusal.open
        ? "Merge the pull request, or revert and apply."
        : `Open a pull request that repairs it, and comment ${commandFor("adopt", refusal.stacks)} there.`;
      return say(
        `${names(refusal.stacks)} has applied changes that the base branch lacks.`,
        `${repair} A maintainer can instead comment \`planlock unlock --force --reason WHY\`.`,
      );
    }
    case "live-claim":
      return say(
        `Run ${refusal.run} is applying ${quote(refusal.stack)}.`,
        "Wait for it to end, then give the command again.",
      );
    case "nothing-held":
      return say(
        "This pull request neither holds nor waits for that lock.",
        "`planlock status` shows which does; comment there.",
      );
    case "taken":
      return say(
        `${quote(refusal.stack)} is in use by ${nameOf(refusal.holder)}, and a drift issue does not queue.`,
        "Give the command again once that is over. An apply there may well settle the drift.",
      );
    case "in-use":
      return say(
        `${quote(refusal.stack)} is held by ${nameOf(refusal.holder)}, which is open.`,
        "Only what a closed or merged pull request left behind can be adopted. Wait for your turn, or ask its author.",
      );
    case "other-base":
      return say(
        `${quote(refusal.stack)} was applied for ${quote(refusal.baseRef)}.`,
        "Adopt it from a pull request into that branch.",
      );
    case "not-deleted":
      return say(
        `This pull request does not delete ${quote(refusal.stack)}.`,
        `Delete its directory first, or comment ${commandFor("plan", [refusal.stack])}.`,
      );
    case "not-frozen":
      return say("Applies are not frozen.", "There is nothing to lift.");
    case "ledger-exists":
      return say("The ledger is there, so there is nothing to rebuild.", "`planlock status` shows it.");
  }
}

export function renderProblems(heading: string, problems: Problem[], runUrl: string): string {
  const draft = (listed: number) =>
    [
      `### ${prose(heading)}`,
      problems.length === 1
        ? problems.map(problemProse).join("")
        : problems
            .slice(0, listed)
            .map((problem) => `- ${problemProse(problem)}`)
            .join("\n"),
      `<sub>${listed < problems.length ? `${problems.length - listed} more in the ` : ""}[log](${runUrl})</sub>`,
    ].join("\n\n");
  return fullestDraft(problems.length, 60_000, draft) ?? "";
}
