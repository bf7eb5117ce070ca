import {
  APPROVE,
  approveById,
  comment,
  either,
  inOrder,
  merge,
  nothingToDo,
  openPull,
  push,
  REPEAT,
  waitFor,
  withRemark,
  type Advice,
} from "../advice.js";
import { pullOf, type Holder } from "../ledger/holder.js";
import type { Discounted, Permission, Refusal } from "../ledger/refusal.js";
import type { Problem } from "../problem.js";
import { fitProblem, ON_PULL, type Place } from "../rules/place.js";
import { DIFFERENCES_LISTED } from "../rules/refusal.js";
import { describeNeed } from "../text/advice.js";
import { fullestDraft } from "../text/markdown.js";
import { problemProse, prose, shortCommit } from "../text/prose.js";
import { joined, names, quote } from "../text/quoting.js";
import { describeDifference } from "./differences.js";
import { explainDiscovery } from "./discovery-refusals.js";
import { nameOf } from "./holder-name.js";
import { explainContest } from "./scopes.js";
import { explainCycle, explainFreeze, explainStatus, explainWait } from "./stack-status.js";
import { subjectOf } from "./subject.js";
import { explainTrain } from "./train-refusals.js";

const DISCOUNTED: Record<Discounted["why"], string> = {
  author: "wrote the change",
  pusher: "last changed the diff",
  early: "approved before this diff and plan were shown",
  "other-diff": "approved a commit that has another diff",
};

const PERMISSIONS: Record<Permission, string> = {
  plan: "plan",
  apply: "apply",
  apply_force: "break glass on",
  unlock: "unlock",
};

/** A refusal in words, for a pull request. */
export const explain = (refusal: Refusal): Problem => explainAt(ON_PULL, refusal);

export const explainAt = (place: Place, refusal: Refusal): Problem => fitProblem(problemOf(refusal, place), place);

/** The kinds whose next step no verdict gives. */
const SELF_ADVISING: Refusal["kind"][] = [
  "problem",
  "conflict",
  "applied-unmerged",
  "train-unfinished",
  "train-mismatch",
  "teardown-failed",
];

/** A stored refusal in words. It is shown beside the next step as things stand now, which may no longer be its own. */
export function explainStored(place: Place, refusal: Refusal): Problem {
  const problem = explainAt(place, refusal);
  return SELF_ADVISING.includes(refusal.kind) ? problem : { cause: problem.cause };
}

function problemOf(refusal: Refusal, place: Place): Problem {
  const say = (cause: string, remedy: Advice) => ({ cause, remedy });
  const subject = subjectOf(place);
  switch (refusal.kind) {
    case "problem":
      return refusal.problem;
    case "fork":
      return say(
        `${subject} comes from a fork, and planlock runs no fork's code.`,
        inOrder("Review it, and push its commits to a branch of this repository", openPull("from there")),
      );
    case "no-access":
      return say(
        `${quote(refusal.actor)} lacks the ${refusal.needs} role that this needs.`,
        `Ask somebody with ${refusal.needs} access to do it.`,
      );
    case "closed":
      return say(`${subject} is closed.`, either({ kind: "reopen" }, openPull()));
    case "draft":
      return say(`${subject} is a draft.`, { kind: "mark-ready" });
    case "contested":
      return explainContest(refusal);
    case "other-scope":
      return say(
        `${subject} was planned with other \`working-directory\` and \`workspace\` inputs than this job has: ${quote(refusal.scope.workingDirectory ?? "none")} and ${quote(refusal.scope.workspace ?? "none")}.`,
        {
          kind: "push",
          edit: "make the workflow alike on this branch and the default branch",
          note: "again",
        },
      );
    case "superseded":
      return say(`A newer run has taken ${subject.toLowerCase()} over.`, waitFor("its result"));
    case "moved":
      return say(
        `${subject.replace("This", "The")} or its plan changed while this run was preparing.`,
        inOrder("Read the new plan", REPEAT),
      );
    case "lock-lost":
      return say(`${subject} no longer has the lock on ${quote(refusal.stack)}.`, REPEAT);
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
      const reasons = place.kind === "rollback" ? { ...DISCOUNTED, author: "is behind this rollback" } : DISCOUNTED;
      const why = joined(discounted.slice(0, 5).map(({ login, why }) => `${quote(login)} ${reasons[why]}`));
      return say(
        `The plan of ${names(stacks)} needs ${describeNeed(quorum)}${have > 0 ? `, and has ${have}` : ""}${why && `, and ${why}`}.`,
        inOrder(APPROVE, comment("apply")),
      );
    }
    case "pusher-unknown":
      return say(
        `GitHub does not list who pushed the latest change to ${names(refusal.stacks)}, and they may not approve it.`,
        either(
          inOrder(waitFor("a minute"), comment("apply")),
          comment("apply --break-glass", {
            words: place.kind === "pull-request" ? [] : ["PLAN_ID"],
            note: "if GitHub never lists it",
          }),
        ),
      );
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
        inOrder(waitFor("them to pass"), comment("apply")),
      );
    }
    case "no-codeowners":
      return say(
        "The rules ask for code owners' approval, but the default branch has no CODEOWNERS file.",
        openPull("that adds one, or that switches `codeowners` off"),
      );
    case "promotion-unmatched":
      return say(
        `${names(refusal.stacks)} is promoted from no stack: its \`promote_from\` matches none that this job finds, so nothing has proved this code.`,
        withRemark(
          "A job with `working-directory` finds no other stack.",
          openPull("that corrects that rule and changes nothing else, and merge that first"),
        ),
      );
    case "earlier-rules":
      return say(
        refusal.why === "lost"
          ? `The rules from before this change to ${names(refusal.stacks)} cannot be read, since a force-push has lost their commit ${quote(shortCommit(refusal.commit))}.`
          : `The rules from before this change to ${names(refusal.stacks)}, at ${quote(shortCommit(refusal.commit))}, cannot be met: one of them matches nothing.`,
        comment("apply --break-glass", { words: ["PLAN_ID"], note: "after reading the plan" }),
      );
    case "differs": {
      const listed = refusal.differences.slice(0, DIFFERENCES_LISTED);
      const more = refusal.differences.length - listed.length + (refusal.more ?? 0);
      return say(
        `The new plan of ${quote(refusal.stack)} is not the reviewed one. ${listed.map(describeDifference).join(" ")}${more > 0 ? ` And ${more} more.` : ""}`,
        withRemark("It needs a new approval before it is applied.", inOrder(APPROVE, comment("apply"))),
      );
    }
    case "shown-later":
      return say(
        `The diff or the plan of ${names(refusal.stacks)} is newer than this command.`,
        inOrder("Read it", REPEAT),
      );
    case "unreviewed":
      return say(
        `No pull request showed this plan of ${names(refusal.stacks)}.`,
        withRemark("It needs an approval before it is applied.", approveById()),
      );
    case "applies-on-merge":
      return refusal.mode === "train"
        ? say("This repository applies in trains.", inOrder(APPROVE, comment("queue")))
        : say("This repository applies after the merge.", inOrder(APPROVE, merge()));
    case "no-train":
      return say("This repository runs no trains.", "Set `mode: train` on the default branch to have them.");
    case "needs-no-train":
      return say("Nothing here needs an apply, and the gate is green.", merge("when ready"));
    case "gate-shut":
      return explainStatus(refusal.status, refusal.stacks, place);
    case "not-queued":
      return say(`${subject} is not in line for the train.`, comment("queue", { note: "to put it there" }));
    case "under-way":
      return say(`The train has begun to apply ${subject.toLowerCase()}.`, waitFor("its result"));
    case "nothing-to-roll-back":
      return say(
        "No stack is dirty here, so there is nothing to roll back.",
        either(
          comment("rollback", { on: "the issue", note: "of a merge whose apply failed" }),
          openPull("that reverts what was merged and applied"),
        ),
      );
    case "no-sandbox":
      return say(
        refusal.stacks.length > 0
          ? `The default branch allows no sandbox of ${names(refusal.stacks)}.`
          : "No stack here may be, or has been, copied to a sandbox.",
        "Name a stack that `sandbox.tag_query` matches on the default branch.",
      );
    case "needs-plan-id":
      return say("Here the command is also the approval, so it must name a plan that is shown now.", approveById());
    case "not-permitted":
      return say(
        `\`access_control\` does not let ${quote(refusal.actor)} ${PERMISSIONS[refusal.permission]}${refusal.stacks.length > 0 ? ` ${names(refusal.stacks)}` : ""}.`,
        whoMay(refusal, place),
      );
    case "unmatched":
      return say(
        `No entry of ${quote(refusal.section)} matches ${names(refusal.stacks)}.`,
        openPull('that adds one, such as a last one with `tag_query: ""`'),
      );
    case "unreadable-team":
      return say(
        `This job cannot read who is in the team ${quote(refusal.team)}.`,
        "Check its name, and pass `teams-token` a token that may read the organisation's members: a job's own token never can.",
      );
    case "run-again":
      return say(
        "This command is an approval or an override, which counts once, so running its job again does not repeat it.",
        withRemark("Things may have changed since it was given.", REPEAT),
      );
    case "repeated":
      return say(
        `This comment was delivered twice, and run ${refusal.run} has taken it.`,
        nothingToDo("that run answers it"),
      );
    case "busy":
      return say(
        `Run ${refusal.run} is applying this branch's merges.`,
        withRemark("That run applies each merge in order.", inOrder(waitFor("it to end"), REPEAT)),
      );
    case "not-ready":
      return explainStatus(refusal.status, [refusal.stack], place);
    case "nothing-to-apply":
      return say(
        "Nothing is left to apply: each plan is empty or has already been used.",
        comment("plan", { note: "to plan again" }),
      );
    case "state-shared":
      return say(
        `${quote(refusal.stack)} uses the state of ${quote(refusal.other)} under another lock.`,
        either(
          comment("plan", { note: "to put both under one lock" }),
          comment("unlock --force", { words: [refusal.stack], note: "if both have been applied" }),
        ),
      );
    case "waiting":
      return explainWait(refusal.wait, place);
    case "cycle":
      return explainCycle(refusal.holders, place);
    case "dirty": {
      const repair: Advice = refusal.open
        ? either(merge("the pull request"), comment("rollback", { note: "to undo them" }))
        : { kind: "open-pull-and-adopt", stacks: refusal.stacks };
      return say(
        `${names(refusal.stacks)} has applied changes that the base branch lacks.`,
        either(repair, comment("unlock --force")),
      );
    }
    case "live-claim":
      return say(`Run ${refusal.run} is applying ${quote(refusal.stack)}.`, inOrder(waitFor("it to end"), REPEAT));
    case "nothing-held":
      return say(
        `${subject} neither holds nor waits for that lock.`,
        comment("status", { note: "to see which does, and give the command there" }),
      );
    case "taken":
      return say(
        `${quote(refusal.stack)} is in use by ${nameOf(refusal.holder)}, and a drift issue does not queue.`,
        withRemark("An apply there may well settle the drift.", afterTheHolder(refusal.holder)),
      );
    case "in-use":
      return say(
        `${quote(refusal.stack)} is held by ${nameOf(refusal.holder)}, which is open.`,
        withRemark(
          "Only what a closed or merged pull request left behind can be adopted.",
          either(waitFor("your turn"), "ask its author"),
        ),
      );
    case "other-base":
      return say(
        `${quote(refusal.stack)} was applied for ${quote(refusal.baseRef)}.`,
        inOrder({ kind: "retarget", branch: refusal.baseRef }, REPEAT),
      );
    case "not-deleted":
      return say(
        `${subject} does not delete ${quote(refusal.stack)}.`,
        either(push("delete its directory"), comment("plan", { words: [refusal.stack] })),
      );
    case "not-frozen":
      return say("Applies are not frozen.", nothingToDo("there is no freeze to lift"));
    case "ledger-exists":
      return say("The ledger is there, so there is nothing to rebuild.", comment("status", { note: "to see it" }));
    case "teardown-failed":
      return say(
        refusal.stacks.length > 0
          ? `The destruction of ${names(refusal.stacks)} failed. #${refusal.pull} has the details.`
          : "The sandbox still exists.",
        either(
          waitFor("the sweep to try again"),
          comment("sandbox --destroy", { on: refusal.pull }),
          inOrder("destroy its workspace by hand", comment("unlock --force", { on: "here" })),
        ),
      );
    case "conflict":
    case "base-kept-moving":
    case "head-missing":
    case "scopes-clash":
    case "empty-directory":
    case "switched-off":
    case "no-stack":
    case "code-lost":
      return explainDiscovery(refusal, subject);
    default:
      return explainTrain(refusal);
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

/** Where `apply` is also the approval, a rule may permit fewer people than the plan needs approvals. */
function askPermitted(allowed: string[], permission: Permission, { kind }: Place): Advice {
  const ask = `Ask one of ${names(allowed)}.`;
  if (permission !== "apply" || kind === "pull-request" || kind === "line") return ask;
  const note = "if they are too few for the approvals that it needs";
  return either(ask, comment("apply --break-glass", { words: ["PLAN_ID"], note }));
}

/** A pull request may itself be waiting for the apply that it keeps out, so it can be asked to give way. */
function afterTheHolder(holder: Holder): Advice {
  const pull = pullOf(holder);
  const givesWay =
    pull !== undefined && inOrder(comment("unlock", { on: pull, note: "if this must go first" }), REPEAT);
  return either(inOrder(waitFor("that to be over"), REPEAT), givesWay);
}

function whoMay({ allowed, earlier, permission }: Extract<Refusal, { kind: "not-permitted" }>, place: Place): Advice {
  if (!earlier)
    return allowed.length > 0
      ? askPermitted(allowed, permission, place)
      : "The rule allows nobody: change it on the default branch.";
  const byAdmin =
    permission === "plan"
      ? "ask an admin of the repository"
      : comment("apply --break-glass", {
          words: ["PLAN_ID"],
          note: "if that maintainer is an admin of the repository",
        });
  return withRemark(
    "The rule is from before this change.",
    either(allowed.length > 0 && `ask one of ${names(allowed)}`, byAdmin),
  );
}
