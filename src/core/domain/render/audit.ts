import type { AuditEntry } from "../ledger/audit.js";
import { shortCommit } from "../text/prose.js";
import { quote } from "../text/quoting.js";
import { nameOf } from "./holder-name.js";

/** An entry of the ledger's log, as `planlock log` prints it. */
export function describeEntry({ at, event, by, run, reason, stacks }: AuditEntry): string {
  const lines = stacks.map(({ stack, what, holder, commit, plan, approvers, exception }) => {
    const approval = approvers?.length ? `approved by ${approvers.join(", ")}` : "no approval";
    const facts = [
      holder && nameOf(holder),
      commit && `commit ${shortCommit(commit)}`,
      plan && `plan ${plan}`,
      approvers && `${approval}${exception ? ` (${quote(exception)})` : ""}`,
    ];
    return `    ${quote(stack)}: ${[what, ...facts].filter(Boolean).join(", ")}\n`;
  });
  return `${at.slice(0, 19)}Z ${event} by ${by} in run ${run}${reason ? `, because ${quote(reason)}` : ""}\n${lines.join("")}`;
}
