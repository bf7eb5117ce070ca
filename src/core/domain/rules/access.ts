import type { PullRequestChange } from "../ledger/change.js";
import type { Command } from "./commands.js";
import { WAKER, type CommandRequest, type GivenCommand } from "./request.js";

const ROLES = ["none", "read", "write", "maintain", "admin"] as const;
export type Role = (typeof ROLES)[number];

/** What `access_control` can restrict. */
export type Permission = "plan" | "apply" | "apply_force" | "unlock";

export const isAtLeast = (role: Role, needed: Role): boolean => ROLES.indexOf(role) >= ROLES.indexOf(needed);

/** A command that sets a safeguard aside needs a reason and a higher role. */
export function isOverride(command: Command): boolean {
  if (command.name === "lock") return command.next;
  if (command.name === "apply") return command.breakGlass;
  if (command.name === "unlock") return command.force;
  return ["abandon", "freeze", "unlock-state", "rebuild"].includes(command.name);
}

/** Whoever may not freeze may not lift a freeze either. */
export const roleFor = (command: Command, overrideRole: Role): Role =>
  isOverride(command) || command.name === "unfreeze" ? overrideRole : "write";

const isWakeUp = ({ actor, comment }: CommandRequest): boolean => actor === WAKER && !comment;

/** The role that a command's giver needs. A wake-up needs none, where it only carries on what somebody was allowed to ask. */
export function roleNeeded({ request, command }: GivenCommand, overrideRole: Role): Role {
  const carriesOn =
    ["plan", "sweep", "sandbox", "status"].includes(command.name) ||
    (command.name === "apply" && request.thread === undefined);
  return isWakeUp(request) && carriesOn ? "none" : roleFor(command, overrideRole);
}

/** Whether this is the wake-up that asks for the next layer of a pull request's apply, with split jobs. */
export const asksForNextLayer = ({ request, command }: GivenCommand): boolean =>
  isWakeUp(request) && command.name === "apply" && request.pull !== undefined;

/** A later layer is applied on the authority of the command that began the apply, and never by breaking glass. */
export function asNextLayer(given: GivenCommand, begun: PullRequestChange["layeredApply"]): GivenCommand {
  if (!asksForNextLayer(given) || !begun?.stacks.length) return given;
  return {
    request: { ...given.request, actor: begun.by },
    command: { ...given.command, breakGlass: false, selector: { words: begun.stacks } },
  };
}
