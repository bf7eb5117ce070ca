import { gateName, GROUP_OUTDATED } from "../../domain/rules/gate.js";
import type { Ports } from "../ports.js";

/** Nothing could take back the pass of a merge group whose verdict was lost with the ledger, so it is taken back now. */
export async function failForgottenGroups(
  s: Ports<"checks" | "defaultBranch" | "ledger" | "links" | "workspace">,
): Promise<void> {
  for (const { branch, head } of await s.workspace.queuedGroups()) {
    const name = gateName(branch, s.defaultBranch);
    // A verdict is recorded before its gate is set, so the ledger must be read after the gate.
    if (!(await s.checks.hasPassed(name, head))) continue;
    const { groups = [], migrated } = await s.ledger.read();
    if (migrated || groups.some((verdict) => verdict.head === head)) continue;
    await s.checks.setGate({ name, commit: head, url: s.links.log, state: "failure", description: GROUP_OUTDATED });
  }
}
