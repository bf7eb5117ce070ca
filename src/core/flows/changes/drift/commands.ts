import { comment, openPull } from "../../../domain/advice.js";
import { ofKind } from "../../../domain/ledger/change.js";
import { obstacleTo } from "../../../domain/ledger/drift.js";
import { changeIdOf, type Holder } from "../../../domain/ledger/holder.js";
import { isParked } from "../../../domain/ledger/runs.js";
import { describeFound } from "../../../domain/render/drift-health.js";
import type { Command } from "../../../domain/rules/commands.js";
import { isAnotherJobs } from "../../../domain/rules/job-scope.js";
import { ignored, refused, refusedFor, type Done, type Outcome } from "../../../domain/rules/outcome.js";
import type { Actionable } from "../../../domain/rules/request.js";
import { renderAdvice } from "../../../domain/text/advice.js";
import { prose } from "../../../domain/text/prose.js";
import { quote } from "../../../domain/text/quoting.js";
import { deniedTo } from "../../access/permissions.js";
import type { EnginePorts, PipelinePorts, Ports } from "../../ports.js";
import { reconcile } from "../../sync/reconcile.js";
import { endDeadClaims, recordClosed } from "../../sync/repair.js";
import { applyDrift } from "./apply.js";
import type { IssuePorts } from "./issues.js";
import { kindOf, planForDrift, type Checked } from "./plans.js";
import { publishCheck, stackOn, type OnIssue } from "./recheck.js";

/** `plan` and `apply` on a stack's drift issue. */
export async function commandOnDrift(
  s: PipelinePorts,
  holder: Holder,
  request: Actionable,
  command: Command,
): Promise<Outcome> {
  if (!["plan", "apply"].includes(command.name) || command.options) {
    return refusedFor({
      cause: "A drift issue only plans and applies its whole stack, as the code has it.",
      remedy: openPull("for anything else"),
    });
  }
  const id = ofKind(changeIdOf(holder), "drift");
  if (!id) throw new Error(`${holder} has no drift issue`);
  const { branch, stack } = id;
  await endDeadClaims(s, (_, owner) => owner === holder);
  await recordClosed(s, [holder]);

  const on = await stackOn(s, branch, stack);
  if (isAnotherJobs(s.jobScope, on.target.stack, on.target.tree.layout.stacks))
    return ignored("This stack is another job's.");
  if (isParked(on.deployed.ledger, on.target.key)) return refused({ kind: "parked", stack });
  const permission = command.name === "plan" ? "plan" : command.breakGlass ? "apply_force" : "apply";
  const denied = await deniedTo(s, request.actor, permission, { stacks: new Map([[stack, on.target]]) });
  if (denied.length > 0) return refused(...denied);
  try {
    return command.name === "apply" ? await applyDrift(s, on, request, command) : await checkAgain(s, on, command);
  } finally {
    await reconcile(s, holder);
  }
}

async function checkAgain(
  s: EnginePorts & IssuePorts & Ports<"results">,
  on: OnIssue,
  { refreshOnly = false }: Command,
): Promise<Outcome> {
  const { deployed, target } = on;
  const { holder, stack } = target;
  const obstacle = obstacleTo(deployed.ledger, target, holder);
  if (obstacle) return refused({ kind: "taken", stack: stack.name, holder: obstacle });

  const planned = await planForDrift(s, deployed, [target], refreshOnly);
  const isClean = planned.every((each) => kindOf(each, refreshOnly) === "clean");
  // A refresh-only plan cannot see all that a normal plan found, so it must not close the issue.
  if (isClean && refreshOnly && !deployed.ledger.drift?.[holder]?.refreshOnly) {
    const summary = `The state of ${quote(stack.name)} has the live values already, so there is nothing to record.`;
    return { result: "done", summary, reply: prose(summary) };
  }
  const [checked] = await publishCheck(s, deployed, planned, refreshOnly);
  return checked ? tell(checked) : refused({ kind: "moved" });
}

function tell({ stack, status, counts, failing }: Checked): Done {
  const say = (result: Done["result"], summary: string) => ({ result, summary, reply: prose(summary) });
  if (status === "clean") return { result: "no-drift", summary: `${quote(stack)} is clean.` };
  if (status === "failed") return say("check-failed", `The check of ${quote(stack)} failed. The issue shows why.`);
  if (!counts && !failing)
    return say(
      "superseded",
      `An apply or a newer check overtook this plan. ${renderAdvice(comment("plan", { note: "again" }))}`,
    );
  return say("drifted", `The issue now shows a new plan of ${quote(stack)}: ${describeFound({ counts, failing })}.`);
}
