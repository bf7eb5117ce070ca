// With `enabled: false`, planlock plans and applies nothing. It still looks after the gates and locks that it has, and
// gives a gate to the change that switches it on again.
import { holderOf } from "../../domain/ledger/holder.js";
import { readCommand } from "../../domain/rules/commands.js";
import { ignored, type Done } from "../../domain/rules/outcome.js";
import type { Actionable } from "../../domain/rules/request.js";
import { assertReadable, SWITCH_ON } from "../../domain/rules/broken-rules.js";
import { problemProse } from "../../domain/text/prose.js";
import type { Ports } from "../ports.js";
import { lastReadableConfig } from "../stacks/read-config.js";

const OFF = "The configuration has `enabled: false`.";

/** Undefined for a request that is to be carried out. */
export async function ignoredIfOff(
  s: Ports<"ledger" | "pulls" | "rules" | "workspace">,
  request: Actionable,
): Promise<Done | undefined> {
  if (s.rules.enabled || (await isServedWhileOff(s, request))) return undefined;
  if (request.kind === "command" && request.trigger !== "planlock") return ignored(OFF);
  // The file that cannot be read may be the one that was to switch planlock on.
  assertReadable(s.rules);
  const isAddressed = request.kind === "command" && request.comment !== undefined;
  return { ...ignored(OFF), reply: isAddressed ? problemProse({ cause: OFF, remedy: SWITCH_ON }) : undefined };
}

async function isServedWhileOff(s: Ports<"ledger" | "pulls" | "workspace">, request: Actionable): Promise<boolean> {
  const known = async () => Object.keys((await s.ledger.current()).changes);
  const isOnAt = async (commit: string) =>
    (await s.workspace.fetchCommits(commit)) && (await lastReadableConfig(s.workspace.git, commit)).enabled;
  const needsGate = async (pull: number) =>
    (await known()).includes(holderOf(pull)) || isOnAt((await s.pulls.get(pull)).head);
  switch (request.kind) {
    case "change":
      return needsGate(request.pull);
    case "merge-group":
      return isOnAt(request.head);
    case "close":
    case "push":
    case "sweep":
      return (await known()).length > 0;
    case "command": {
      const reading = readCommand(request.text);
      const name = reading.kind === "command" ? reading.command.name : undefined;
      return name === "plan"
        ? request.pull !== undefined && needsGate(request.pull)
        : name === "rebuild" || name === "sweep";
    }
    case "drift":
      return false;
  }
}
