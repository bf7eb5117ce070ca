import { holderOf, partyOf } from "../domain/ledger/holder.js";
import { refusedFor, type Outcome } from "../domain/rules/outcome.js";
import { refusalOfUnheeded } from "../domain/rules/unheeded.js";
import type { Order } from "./admit.js";
import { applyPull } from "./apply/apply.js";
import { doctor } from "./doctor/doctor.js";
import { commandOnDrift } from "./drift/commands.js";
import { holderAt } from "./ledger/threads.js";
import { lockPull } from "./locking/lock.js";
import { help, rebuild, setFreeze, status, unlockState } from "./locking/maintain.js";
import { unlock } from "./locking/release.js";
import { sweep } from "./locking/sweep.js";
import type { PullWork } from "./looking/look.js";
import { commandOnBranch } from "./merges/branch-commands.js";
import { serveBranches } from "./merges/branches.js";
import { planPull } from "./plan/plan.js";
import { applyRollback, rollbackCommand } from "./rollback/rollback.js";
import { sandboxCommand } from "./sandbox/sandbox.js";
import type { Services } from "./services.js";
import { queueCommand } from "./train/queue.js";

/** Whether `plan` takes the locks, makes the plans, or does both. */
export type Planning = "lock" | "plan" | "both";

export const pullWorkOf = ({ request }: Order): PullWork | undefined =>
  request.pull === undefined ? undefined : { ...request, pull: request.pull };

export function runCommand(s: Services, order: Order, planning: Planning): Promise<Outcome> | Outcome {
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

async function onPull(s: Services, work: PullWork, { command }: Order, planning: Planning): Promise<Outcome> {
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
async function onIssue(s: Services, { request, command }: Order): Promise<Outcome> {
  const { thread, actor } = request;
  const { name } = command;
  if (thread === undefined && name === "apply" && s.rules.mode !== "before-merge")
    return refusalOfUnheeded(command, undefined) ?? serveBranches(s);

  const holder = thread === undefined ? undefined : await holderAt(s, thread);
  if (holder !== undefined) {
    const party = partyOf(holder);
    const unheeded = refusalOfUnheeded(command, party);
    if (unheeded) return unheeded;
    if (name === "unlock") return unlock(s, holder, actor, command);
    if (party.kind === "drift" && ON_DRIFT.includes(name)) return commandOnDrift(s, party, request, command);
    if (name === "rollback") return rollbackCommand(s, holder, actor, command);
    const undone = name === "apply" && (await applyRollback(s, holder, actor, command));
    if (undone) return undone;
    if (command.refreshOnly) return REFRESH_ONLY;
    const onBranch = party.kind === "branch" || party.kind === "train";
    if (onBranch && ["plan", "destroy", "abandon", "apply"].includes(name))
      return commandOnBranch(s, holder, actor, command);
  }
  return refusedFor({
    cause: `\`planlock ${name}\` works on a pull request.`,
    remedy: "Comment on that pull request, or give its number as the workflow's `pull-request` input.",
  });
}
