import { comment, either, waitFor } from "../../../domain/advice.js";
import { driftHolder } from "../../../domain/ledger/holder.js";
import { isDirty } from "../../../domain/ledger/locks.js";
import { quote } from "../../../domain/text/quoting.js";
import { UserError } from "../../../domain/user-error.js";
import type { LayoutPorts, Ports } from "../../ports.js";
import { showOutsideFoundHere } from "../../sync/outside-issues.js";
import { keepDriftIssues, type IssuePorts } from "./issues.js";
import { recordDrift, resolveDeployed, type Checked, type Deployed, type DriftPlan, type Target } from "./plans.js";

/** The stack that a drift issue is about, as its branch has it now. */
export interface OnIssue {
  deployed: Deployed;
  target: Target;
}

export async function stackOn(s: LayoutPorts & Ports<"now">, branch: string, name: string): Promise<OnIssue> {
  const deployed = await resolveDeployed(s, branch);
  const target = deployed.targets.find(({ stack }) => stack.name === name);
  if (target) return { deployed, target };

  const missing = `This job finds no stack ${quote(name)} on ${quote(branch)}`;
  if (isDirty(deployed.ledger, driftHolder(branch, name))) {
    throw new UserError(
      `${missing}, and an apply from this issue has left its state locked.`,
      either({ kind: "open-pull-and-adopt", stacks: [name] }, comment("unlock --force")),
    );
  }
  throw new UserError(
    `${missing}.`,
    either(
      waitFor("the next drift check to close this issue, if the stack is gone or has moved"),
      "give both workflows the same inputs",
    ),
  );
}

/** Records a check that a comment led to, and brings the issue up to date. */
export async function publishCheck(
  s: IssuePorts & Ports<"results">,
  deployed: Deployed,
  planned: DriftPlan[],
  refreshOnly: boolean,
): Promise<Checked[]> {
  const checked = await recordDrift(s, deployed, planned, { refreshOnly, scheduled: false });
  await keepDriftIssues(s, deployed, checked, await s.issues.list(), Infinity);
  await showOutsideFoundHere(s);
  return checked;
}
