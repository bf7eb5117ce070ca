import {
  APPROVE,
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
import type { Refusal } from "../ledger/refusal.js";
import type { Problem } from "../problem.js";
import { fitProblem, ON_PULL, type Place } from "../rules/place.js";
import { fullestDraft } from "../text/markdown.js";
import { problemProse, prose } from "../text/prose.js";
import { names, quote } from "../text/quoting.js";
import { explainDiscovery } from "./discovery-refusals.js";
import { explainLock, isLockRefusal } from "./lock-refusals.js";
import { explainPause } from "./pauses.js";
import { explainReview, isReviewRefusal } from "./review-refusals.js";
import { explainParking } from "./runs.js";
import { explainContest } from "./scopes.js";
import { explainStatus } from "./stack-status.js";
import { subjectOf } from "./subject.js";
import { explainTrain } from "./train-refusals.js";

const ALIGN_WORKFLOW: Advice = {
  kind: "push",
  edit: "make the workflow alike on this branch and the default branch",
  note: "again",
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
  if (isReviewRefusal(refusal)) return explainReview(refusal, place);
  if (isLockRefusal(refusal)) return explainLock(refusal, place);
  switch (refusal.kind) {
    case "problem":
      return refusal.problem;
    case "fork": {
      const affects = refusal.affects ? ` It affects ${names(refusal.affects)}.` : "";
      return say(
        `${subject} comes from a fork, and planlock runs no fork's code.${affects}`,
        either(
          !refusal.affects &&
            comment("plan", { note: "with write access, which passes the gate if it affects no stack" }),
          inOrder("Review it, and push its commits to a branch of this repository", openPull("from there")),
        ),
      );
    }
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
        ALIGN_WORKFLOW,
      );
    case "other-state":
      return say(
        `${subject} was planned with inputs that give ${quote(refusal.stack)} another state than this job's inputs do.`,
        ALIGN_WORKFLOW,
      );
    case "superseded":
      return say(`A newer run has taken ${subject.toLowerCase()} over.`, waitFor("its result"));
    case "moved":
      return say(
        `${subject.replace("This", "The")} or its plan changed while this run was preparing.`,
        inOrder("Read the new plan", REPEAT),
      );
    case "frozen":
    case "outside-window":
      return explainPause(refusal, place);
    case "too-many-frozen":
      return say(
        `At most ${refusal.most} stacks can be frozen by name.`,
        "Leave the stacks out to freeze them all, or give them a `deny` window.",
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
          "give it on a merged pull request, which opens that one's revert",
        ),
      );
    case "no-sandbox":
      return say(
        refusal.stacks.length > 0
          ? `The default branch allows no sandbox of ${names(refusal.stacks)}.`
          : "No stack here may be, or has been, copied to a sandbox.",
        "Name a stack that `sandbox.tag_query` matches on the default branch.",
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
    case "not-deleted":
      return say(
        `${subject} does not delete ${quote(refusal.stack)}.`,
        either(push("delete its directory"), comment("plan", { words: [refusal.stack] })),
      );
    case "not-frozen":
      if (refusal.asked)
        return say(`No freeze covers ${names(refusal.asked)}.`, comment("status", { note: "to see what is frozen" }));
      return say("Applies are not frozen.", nothingToDo("there is no freeze to lift"));
    case "ledger-exists":
      return say("The ledger is there, so there is nothing to rebuild.", comment("status", { note: "to see it" }));
    case "nothing-to-accept":
      return say(
        "None of those stacks has a write from outside to accept.",
        comment("status", { note: "to see which have" }),
      );
    case "no-such-restore":
      return say(
        `No restore of ${quote(refusal.stack)} with that id is waiting. An apply, or a newer request, ends one.`,
        comment("restore", { words: [refusal.stack], note: "to ask again" }),
      );
    case "state-busy":
      return say(
        `Run ${refusal.run} is writing to the state of ${quote(refusal.stack)}.`,
        inOrder(waitFor("it to end"), REPEAT),
      );
    case "unparkable":
    case "half-parked":
    case "parked":
      return explainParking(refusal);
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
