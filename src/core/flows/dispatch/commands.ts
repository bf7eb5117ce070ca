import { changeIdOf, holderOf } from "../../domain/ledger/holder.js";
import { refuseUnusedOptions } from "../../domain/rules/issue-commands.js";
import { refusedFor, type Outcome } from "../../domain/rules/outcome.js";
import { commandOnBranch } from "../changes/branch/commands.js";
import { commandOnDrift } from "../changes/drift/commands.js";
import { applyPull } from "../changes/pull-request/apply.js";
import { lockPull } from "../changes/pull-request/lock.js";
import { planPull } from "../changes/pull-request/plan.js";
import { applyRollback, rollbackCommand } from "../changes/rollback/rollback.js";
import { sandboxCommand } from "../changes/sandbox/sandbox.js";
import { queueCommand } from "../changes/train/queue.js";
import { doctor } from "../maintenance/doctor.js";
import { help, rebuild, setFreeze, status, unlockState } from "../maintenance/maintain.js";
import { unlock } from "../maintenance/release.js";
import { sweep } from "../maintenance/sweep.js";
import type { PullWork } from "../pipeline/resolved.js";
import type { Services } from "../ports.js";
import { holderAt } from "../sync/threads.js";
import type { GivenCommand } from "./admit.js";
import { serveBranches } from "./branches.js";

/** Whether `plan` takes the locks, makes the plans, or does both. */
export type Planning = "lock" | "plan" | "both";

export const pullWorkOf = ({ request }: GivenCommand): PullWork | undefined =>
  request.pull === undefined ? undefined : { ...request, pull: request.pull };

export function runCommand(s: Services, order: GivenCommand, planning: Planning): Promise<Outcome> | Outcome {
  const { command } = order;
  const work = pullWorkOf(order);
  switch (command.name) {
    case "help":
      return help();
    case "status":
      return status(s);
    case "doctor":
      return doctor(s, planning === "both");
    case "sweep":
      return sweep(s);
    case "freeze":
    case "unfreeze":
      return setFreeze(s, command);
    case "rebuild":
      return rebuild(s, command);
    case "unlock-state":
      return unlockState(s, work, command);
    default:
      return work ? onPull(s, work, order, planning) : onIssue(s, order);
  }
}

export const REFRESH_ONLY = refusedFor({
  cause: "`--refresh-only` works only on a drift issue, since such a plan says nothing of a change to the code.",
  remedy: "Comment `planlock plan` without it.",
});

async function onPull(s: Services, work: PullWork, { command }: GivenCommand, planning: Planning): Promise<Outcome> {
  const holder = holderOf(work.pull);
  if (command.refreshOnly) return REFRESH_ONLY;
  switch (command.name) {
    case "plan":
    case "destroy":
      return planning === "lock" ? lockPull(s, work, command) : planPull(s, work, command, planning === "both");
    case "apply":
      return (await applyRollback(s, holder, work.actor, command)) ?? applyPull(s, work, command);
    case "rollback":
      return rollbackCommand(s, holder, work.actor, command);
    case "queue":
      return queueCommand(s, work, command);
    case "sandbox":
      return sandboxCommand(s, work, command);
    case "unlock":
      return unlock(s, holder, work.actor, command);
    default:
      return lockPull(s, work, command);
  }
}

const ON_DRIFT = ["plan", "apply", "destroy", "abandon", "rollback"];

/** On one of planlock's issues, or by a dispatch that names no pull request. */
async function onIssue(s: Services, { request, command }: GivenCommand): Promise<Outcome> {
  const { thread, actor } = request;
  const { name } = command;
  if (thread === undefined && name === "apply" && s.rules.mode !== "before-merge")
    return refuseUnusedOptions(command, undefined) ?? serveBranches(s);

  const holder = thread === undefined ? undefined : await holderAt(s, thread);
  if (holder !== undefined) {
    const changeId = changeIdOf(holder);
    const unheeded = refuseUnusedOptions(command, changeId);
    if (unheeded) return unheeded;
    if (name === "unlock") return unlock(s, holder, actor, command);
    if (changeId.kind === "drift" && ON_DRIFT.includes(name)) return commandOnDrift(s, changeId, request, command);
    if (name === "rollback") return rollbackCommand(s, holder, actor, command);
    const undone = name === "apply" && (await applyRollback(s, holder, actor, command));
    if (undone) return undone;
    if (command.refreshOnly) return REFRESH_ONLY;
    const onBranch = changeId.kind === "branch" || changeId.kind === "train";
    if (onBranch && ["plan", "destroy", "abandon", "apply"].includes(name))
      return commandOnBranch(s, holder, actor, command);
  }
  return refusedFor({
    cause: `\`planlock ${name}\` works on a pull request.`,
    remedy: "Comment on that pull request, or give its number as the workflow's `pull-request` input.",
  });
}
