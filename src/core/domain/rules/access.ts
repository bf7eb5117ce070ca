import { Role } from "../ledger/refusal.js";
import type { Command } from "./commands.js";

export const isAtLeast = (role: Role, needed: Role): boolean =>
  Role.options.indexOf(role) >= Role.options.indexOf(needed);

/** A command that sets a safeguard aside needs a reason and a higher role. */
export function isOverride(command: Command): boolean {
  if (command.name === "lock") return command.next;
  if (command.name === "apply") return command.breakGlass;
  if (command.name === "unlock") return command.force;
  if (command.name === "restore") return command.approve !== undefined;
  return ["abandon", "accept", "freeze", "unlock-state", "rebuild", "retire"].includes(command.name);
}

/** Whoever may not freeze may not lift a freeze either. */
export const roleFor = (command: Command, overrideRole: Role): Role =>
  isOverride(command) || command.name === "unfreeze" ? overrideRole : "write";
