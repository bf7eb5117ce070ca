import { isAtLeast, roleFor } from "../domain/rules/access.js";
import { readCommand, type Command, type CommandName } from "../domain/rules/commands.js";
import { refused, refusedFor, type Outcome } from "../domain/rules/outcome.js";
import type { Actionable } from "../domain/rules/request.js";
import { applyPull } from "./apply.js";
import { checkDrift } from "./drift-check.js";
import { commandOnDrift } from "./drift-commands.js";
import { lockPull } from "./lock.js";
import { help, rebuild, setFreeze, status, unlockState } from "./maintain.js";
import { planPull } from "./plan.js";
import { baseMoved, releaseDue, unlock } from "./release.js";
import type { Services } from "./services.js";
import { sweep } from "./sweep.js";
import { holderOf, partyOf } from "../domain/ledger/holder.js";
import { commandOnBranch } from "./branch-commands.js";
import { afterPush, serveBranches } from "./branches.js";
import { verifyGroup } from "./merge-group.js";
import { queueCommand } from "./queue.js";
import { applyRollback, rollbackCommand } from "./rollback.js";
import { sandboxCommand } from "./sandbox.js";
import { WAKER } from "./permissions.js";
import { holderAt, partyAt } from "./threads.js";

/** The root action is the other four in one. */
export type Action = "root" | "lock-acquire" | "plan" | "apply-saved-plan" | "lock-release" | "drift-check";

type CommandRequest = Extract<Actionable, { kind: "command" }>;

const COMMANDS_OF: Record<Exclude<Action, "root">, CommandName[]> = {
  "lock-acquire": [
    "plan",
    "destroy",
    "lock",
    "adopt",
    "abandon",
    "queue",
    "freeze",
    "unfreeze",
    "rebuild",
    "status",
    "help",
  ],
  plan: ["plan", "destroy"],
  "apply-saved-plan": ["apply", "rollback", "sandbox", "unlock-state"],
  "lock-release": ["unlock", "sweep"],
  "drift-check": [],
};

const ON_DRIFT: CommandName[] = ["plan", "apply", "destroy", "abandon", "rollback"];

const ignored = (summary: string): Outcome => ({ result: "ignored", summary });
const NOT_OURS = ignored("This event is another planlock action's job.");

export async function route(s: Services, action: Action, request: Actionable): Promise<Outcome> {
  if (!s.rules.enabled) return ignored("The configuration has `enabled: false`.");
  const releases = action === "root" || action === "lock-release";
  switch (request.kind) {
    case "command":
      return routeCommand(s, action, request);
    case "drift":
      return action === "drift-check" ? checkDrift(s, request) : NOT_OURS;
    case "sweep":
      return releases ? sweep(s) : NOT_OURS;
    case "push": {
      const gates = releases ? await baseMoved(s, request.branch) : NOT_OURS;
      const applies = action === "root" || action === "apply-saved-plan";
      return (applies ? await afterPush(s, request.branch, request.before) : undefined) ?? gates;
    }
    case "merge-group":
      return action === "root" || action === "plan" ? verifyGroup(s, request.branch, request.head) : NOT_OURS;
    case "close":
      return releases ? releaseDue(s, request.pull) : NOT_OURS;
    case "change":
      if (action === "lock-acquire") return lockPull(s, request);
      if (action === "lock-release") return releaseDue(s, request.pull);
      return action === "apply-saved-plan" ? NOT_OURS : planPull(s, request, undefined, action === "root");
  }
}

async function routeCommand(s: Services, action: Action, request: CommandRequest): Promise<Outcome> {
  const triggers = ["planlock", ...s.rules.commands.triggers.map((word) => word.replace(/^\//, ""))];
  const reading = triggers.includes(request.trigger) ? readCommand(request.text) : undefined;
  if (!reading || (reading.kind === "prose" && request.comment)) return ignored("The comment is not a command.");
  if (reading.kind !== "command") {
    if (action === "lock-release") return NOT_OURS;
    if (request.comment) await s.comments.react(request.comment, "confused");
    return refusedFor(
      reading.kind === "invalid"
        ? reading.problem
        : { cause: "That is not a planlock command.", remedy: "`help` lists them." },
    );
  }

  const command = { ...reading.command, reason: s.scrubber.scrub(reading.command.reason) };
  if (action !== "root" && !COMMANDS_OF[action].includes(command.name)) {
    const cleansUp =
      action === "lock-release" && request.pull !== undefined && ["plan", "destroy", "apply"].includes(command.name);
    return cleansUp && request.pull ? releaseDue(s, request.pull) : NOT_OURS;
  }

  const needs = roleFor(command, s.rules.commands.override_role);
  const harmless =
    ["plan", "sweep", "sandbox"].includes(command.name) || (command.name === "apply" && request.thread === undefined);
  const isWakeUp = request.actor === WAKER && !request.comment && harmless;
  if (!isWakeUp && !isAtLeast(await s.repository.roleOf(request.actor), needs)) {
    return refused({ kind: "no-access", actor: request.actor, needs });
  }
  if (request.comment) await s.comments.react(request.comment, "eyes");
  return runCommand(s, action, request, command);
}

async function runCommand(s: Services, action: Action, request: CommandRequest, command: Command): Promise<Outcome> {
  const { pull, thread, actor } = request;
  const work = pull === undefined ? undefined : { ...request, pull };
  const party = work || thread === undefined || !ON_DRIFT.includes(command.name) ? undefined : await partyAt(s, thread);
  if (party?.kind === "drift")
    return action === "lock-acquire" && command.name !== "abandon"
      ? NOT_OURS
      : commandOnDrift(s, party, request, command);
  if (command.refreshOnly) {
    return refusedFor({
      cause: "`--refresh-only` works only on a drift issue, since such a plan says nothing of a change to the code.",
      remedy: "Comment `planlock plan` without it.",
    });
  }
  const elsewhere = async (): Promise<Outcome> => {
    const holder = thread === undefined ? undefined : await holderAt(s, thread);
    if (holder && command.name === "unlock") return unlock(s, holder, actor, command);
    if (holder && command.name === "rollback") return rollbackCommand(s, holder, actor, command);
    const undone = holder && command.name === "apply" && (await applyRollback(s, holder, actor, command));
    if (undone) return undone;
    const onBranch =
      holder && "branch" in partyOf(holder) && ["plan", "destroy", "abandon", "apply"].includes(command.name);
    if (onBranch)
      return action === "lock-acquire" && command.name !== "abandon"
        ? NOT_OURS
        : commandOnBranch(s, holder, actor, command);
    if (thread === undefined && command.name === "apply" && s.rules.mode !== "before-merge") return serveBranches(s);
    return refusedFor({
      cause: `\`planlock ${command.name}\` works on a pull request.`,
      remedy: "Comment on that pull request, or give its number as the workflow's `pull-request` input.",
    });
  };
  switch (command.name) {
    case "help":
      return help();
    case "status":
      return status(s);
    case "sweep":
      return sweep(s);
    case "freeze":
    case "unfreeze":
      return setFreeze(s, command);
    case "rebuild":
      return rebuild(s, command);
    case "unlock-state":
      return unlockState(s, work, command);
    case "plan":
    case "destroy":
      if (!work) return elsewhere();
      return action === "lock-acquire" ? lockPull(s, work, command) : planPull(s, work, command, action === "root");
    case "lock":
    case "adopt":
    case "abandon":
      return work ? lockPull(s, work, command) : elsewhere();
    case "apply":
      if (!work) return elsewhere();
      return (await applyRollback(s, holderOf(work.pull), actor, command)) ?? applyPull(s, work, command);
    case "rollback":
      return work ? rollbackCommand(s, holderOf(work.pull), actor, command) : elsewhere();
    case "queue":
      return work ? queueCommand(s, work, command) : elsewhere();
    case "sandbox":
      return work ? sandboxCommand(s, work, command) : elsewhere();
    case "unlock":
      return work ? unlock(s, holderOf(work.pull), actor, command) : elsewhere();
  }
}
