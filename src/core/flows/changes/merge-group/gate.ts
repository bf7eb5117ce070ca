import type { GroupEvidence } from "../../../domain/ledger/events.js";
import { hasGroupPassed } from "../../../domain/ledger/groups.js";
import { holderOf } from "../../../domain/ledger/holder.js";
import { otherScopes } from "../../../domain/ledger/seats.js";
import { siblingsNeeded } from "../../../domain/ledger/siblings.js";
import { nameOfScope } from "../../../domain/ledger/scope-name.js";
import { gateName, GROUP_OUTDATED, type GateState } from "../../../domain/rules/gate.js";
import { groupHoldupOf } from "../../../domain/rules/shared-gate.js";
import type { Ports } from "../../ports.js";
import type { Subject } from "../../stacks/discover.js";
import { mayAffect } from "../../stacks/other-scopes.js";

const LEADS = { failure: "The group has failed in", pending: "Waiting for" };
const OUTDATED = { state: "failure", description: GROUP_OUTDATED } as const;

/** Sets a group's gate. Where there are several scopes, it passes once all that the group may affect have passed it. */
export async function setGroupGate(
  s: Ports<"checks" | "defaultBranch" | "defaultCommit" | "ledger" | "links" | "rules" | "workspace">,
  group: Subject,
  own: { state: GateState; description: string },
  evidence: GroupEvidence,
): Promise<"as-judged" | "outdated"> {
  const { head, base, baseRef } = group;
  const set = ({ state, description }: typeof own) =>
    s.checks.setGate({
      ...{ name: gateName(baseRef, s.defaultBranch), commit: head, url: s.links.log },
      ...{ state, description: description.replaceAll("`", "") },
    });
  const others = [];
  const before = await s.ledger.current();
  // A workflow that a member adds runs for the group too.
  const ofMembers = evidence.pulls.flatMap((number) => siblingsNeeded(before, holderOf(number)));
  for (const scope of otherScopes(before)) {
    const runs = scope.deployed || ofMembers.some((sibling) => sibling.scope === scope && sibling.current);
    others.push({ scope, affected: runs && (await mayAffect(s, scope, base, head, group)) });
  }

  const passed = own.state === "success";
  let { ledger } = await s.ledger.commit({ kind: "group-judged", head, passed, ...evidence });
  // This run may overwrite the gate of one that judged after it, so it goes on until no verdict is new.
  for (let shown: string | undefined; ; ledger = await s.ledger.read()) {
    const holdup = passed ? groupHoldupOf(ledger.groups ?? [], head, others) : undefined;
    const shared = holdup && {
      state: holdup.state,
      description: `${LEADS[holdup.state]} ${nameOfScope(holdup.scope)}.`,
    };
    const isOutdated = passed && !hasGroupPassed(ledger, head);
    const gate = isOutdated ? OUTDATED : (shared ?? own);
    if (gate.description === shown) return isOutdated ? "outdated" : "as-judged";
    await set(gate);
    shown = gate.description;
  }
}
