import { comment, either, openPull } from "../advice.js";
import type { ChangeId } from "../ledger/holder.js";
import type { Command } from "./commands.js";
import { refusedFor, type Refused } from "./outcome.js";
import { chooses, select, selectableByName } from "./selection.js";

/**
 * Away from a pull request, `plan` and `apply` take fewer options. This refuses a command with a part that would go
 * unused. `changeId` names the change on whose issue the command was given. There is none when the workflow is run by
 * hand.
 */
export function refuseUnusedOptions(command: Command, changeId: ChangeId | undefined): Refused | undefined {
  const { name, selector, options, breakGlass } = command;
  if (!changeId && (chooses(selector) || breakGlass)) {
    return refusedFor({
      cause: "Without a pull request, `apply` applies all that is merged and approved. It takes no stacks or options.",
      remedy: either(
        "Give `apply` alone",
        comment("apply", { words: ["PLAN_ID"], on: "the issue", note: "that shows the plan" }),
      ),
    });
  }
  if ((changeId?.kind === "branch" || changeId?.kind === "train") && options) {
    return refusedFor({
      cause: "This issue plans whole stacks as they were merged, and takes no `--target` or `--replace`.",
      remedy: either(comment("plan", { note: "without them" }), openPull("and use them there")),
    });
  }
  if (changeId?.kind === "run" && options) {
    return refusedFor({
      cause: "A run keeps the `--target` and `--replace` that it began with.",
      remedy: either(
        comment("run", { words: ["STACKS"], note: "with them, to start another run" }),
        comment("plan", { note: "without them, if this run is not over" }),
      ),
    });
  }
  // `select` throws unless the selector chooses the issue's own stack.
  if (changeId?.kind === "drift" && name === "plan") select(selector, selectableByName([changeId.stack]));
  if (changeId?.kind === "drift" && name === "apply")
    select({ ...selector, words: [] }, selectableByName([changeId.stack]));
  return undefined;
}
