import { pullOf, type Holder } from "../ledger/holder.js";
import type { PlanRecord } from "../ledger/stack-record.js";
import type { StackStatus, Staleness } from "../ledger/stack-status.js";
import type { Override } from "../ledger/state.js";
import type { Wait } from "../ledger/view.js";
import type { Problem } from "../problem.js";
import { commandFor, joined, moment, names, quote } from "../text/prose.js";
import { nameOf } from "./holder-name.js";

const PLAN = "Comment `planlock plan`.";

export const CREATE_KEY =
  "If the repository has none, create one with `openssl rand -base64 32 | gh secret set PLANLOCK_KEY` and pass that secret as `encryption-key`. Then comment `planlock plan`.";

const STALE: Record<Staleness, string> = {
  inputs: "a file or setting that it reads has changed, here or on the base branch",
  "applied-since": "its state, or one that it reads, has been applied to since",
  age: "it is older than `plan.max_age`",
  variables: "this job's `TF_VAR_` values are not those that it was made with",
  volatile: "it holds a short-lived value, such as a token",
};

const LABELS: Record<StackStatus["kind"], string> = {
  unplanned: "Not planned",
  planning: "Planning",
  errored: "**Plan failed**",
  stale: "Stale",
  speculative: "Speculative",
  upstream: "Preview: waits for its upstream",
  promotion: "Waits for its earlier environment",
  "rolled-back": "Rolled back",
  denied: "**Denied by policy**",
  partial: "Targeted",
  "on-merge": "Planned",
  ready: "Saved",
  applying: "Applying",
  failed: "**Apply failed**",
  interrupted: "**Apply interrupted**",
  unsaved: "**State not saved**",
  deleted: "Deleted",
  stranded: "**Applied for another base**",
  unchanged: "No changes",
  applied: "Applied",
  abandoned: "Abandoned",
};

export const labelOf = (status: StackStatus): string => LABELS[status.kind];

/** Why the stacks have this status, and the next step. */
export function explainStatus(status: StackStatus, stacks: string[]): Problem {
  const these = names(stacks);
  const say = (cause: string, remedy: string) => ({ cause, remedy });
  switch (status.kind) {
    case "unplanned":
      return say(`There is no plan for ${these} yet.`, PLAN);
    case "planning":
      return say(`Planning ${these}.`, "Wait for the plan. If its run has died, comment `planlock plan`.");
    case "errored":
      return say(`The plan of ${these} failed.`, "Fix the error and push, or comment `planlock plan` to try again.");
    case "stale":
      return say(`The plan of ${these} is stale: ${STALE[status.why]}.`, PLAN);
    case "speculative":
      return explainSpeculative(status.why, these);
    case "rolled-back":
      return say(`The apply of ${these} was rolled back.`, "Push a fix, or comment `planlock plan` to try again.");
    case "promotion":
    case "upstream":
      return say(`${these} must wait for ${names(status.on)}.`, `Comment ${commandFor("apply", status.on)} first.`);
    case "denied":
      return say(`A policy denies the plan of ${these}.`, "Change the code as its message asks, and push.");
    case "partial":
      return say(`Only a targeted part of ${these} was planned.`, "Comment `planlock plan` to plan all of it.");
    case "on-merge":
      return say(`The plan of ${these} is applied with the merge.`, "Get it approved.");
    case "ready":
      return say(`The plan of ${these} is not applied yet.`, "Get it approved, then comment `planlock apply`.");
    case "applying":
      return say(`Applying ${these}, in run ${status.run}.`, "Wait for that run to end.");
    case "failed":
      return say(
        `The apply of ${these} failed, which used up its plan.`,
        "The lock is kept. Push a fix, comment `planlock plan` to see what is left, or `planlock rollback` to undo it.",
      );
    case "interrupted":
      return say(
        `The apply of ${these} was interrupted, which used up its plan.`,
        "The lock is kept. Comment `planlock plan` to see what is left.",
      );
    case "unsaved":
      return say(
        `An apply of ${these} could not save its state, so the stack is blocked.`,
        "Restore `errored.tfstate` as the report of that apply describes, then comment `planlock plan`.",
      );
    case "deleted":
      return say(
        `This pull request deletes ${these}, and what that built still exists.`,
        `Comment ${commandFor("destroy", stacks)} to plan its destruction, or ${commandFor("abandon", stacks, "--reason WHY")} to leave it running.`,
      );
    case "stranded":
      return say(
        `${these} was applied while this pull request targeted ${quote(status.baseRef)}.`,
        `Target that branch again, then merge or revert and apply. A maintainer can instead comment ${commandFor("unlock", stacks, "--force --reason WHY")}.`,
      );
    case "unchanged":
    case "applied":
    case "abandoned":
      return say(`Nothing is left to apply in ${these}.`, "Merge when ready.");
  }
}

function explainSpeculative(why: NonNullable<PlanRecord["speculative"]>, these: string): Problem {
  const cause = `The plan of ${these} is speculative, and cannot be applied`;
  switch (why) {
    case "no-key":
      return {
        cause: `${cause}: its run had no encryption key.`,
        remedy: CREATE_KEY,
      };
    case "on-merge":
      return { cause: `${cause}: it was made under another \`mode\`.`, remedy: PLAN };
    case "draft":
      return { cause: `${cause}: it was made for a draft.`, remedy: "Mark the pull request ready for review." };
    case "waiting":
      return {
        cause: `${cause}: it was made in the queue.`,
        remedy: "A new one is on its way. If none comes, comment `planlock plan`.",
      };
  }
}

export function explainWait({ position, holders, ahead }: Wait): Problem {
  const held = holders.map(({ holder, stacks }) => `${nameOf(holder)} holds ${names(stacks)}`);
  const behind = ahead.length > 0 ? `, behind ${joined(ahead.slice(0, 10).map(nameOf))}` : "";
  const closed = holders.find((holder) => holder.closed);
  return {
    cause: `Waiting for the lock${held.length > 0 ? `: ${joined(held.slice(0, 5))}` : ""}. This pull request is number ${position} in the queue${behind}.`,
    remedy: closed
      ? `${pullOf(closed.holder) ? `${closed.holder} was closed with changes applied` : "An apply there did not finish"}. Comment ${commandFor("adopt", closed.stacks)} to repair them here.`
      : "Nothing to do: it is planned again when its turn comes.",
  };
}

export const explainCycle = ([holder = "", ...others]: Holder[]): Problem => ({
  cause: `${holder} and ${joined(others)} would wait for each other for ever, so ${holder} was not queued.`,
  remedy:
    "Take the added stacks out of this pull request, or free them: `planlock unlock` on the other, or a maintainer's `planlock lock --next --reason WHY` here.",
});

export const explainFreeze = ({ by, reason, at }: Override): Problem => ({
  cause: `${quote(by)} froze all applies at ${moment(at)}: ${quote(reason)}.`,
  remedy: "A maintainer lifts the freeze with `planlock unfreeze`.",
});
