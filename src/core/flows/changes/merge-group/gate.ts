import { otherScopes } from "../../../domain/ledger/seats.js";
import { nameOfScope } from "../../../domain/render/scopes.js";
import { gateName, type GateState } from "../../../domain/rules/gate.js";
import { groupHoldupOf } from "../../../domain/rules/shared-gate.js";
import type { Ports } from "../../ports.js";
import type { Subject } from "../../stacks/discover.js";
import { mayAffect } from "../../stacks/other-scopes.js";

const LEADS = { failure: "The group has failed in", pending: "Waiting for" };

/** Sets a group's gate. Where there are several scopes, it passes once all that the group may affect have passed it. */
export async function setGroupGate(
  s: Ports<"checks" | "defaultBranch" | "defaultCommit" | "ledger" | "links" | "rules" | "workspace">,
  group: Subject,
  own: { state: GateState; description: string },
): Promise<void> {
  const { head, base, baseRef } = group;
  const set = ({ state, description }: typeof own) =>
    s.checks.setGate({
      ...{ name: gateName(baseRef, s.defaultBranch), commit: head, url: s.links.log },
      ...{ state, description: description.replaceAll("`", "") },
    });
  const others = [];
  for (const scope of otherScopes(await s.ledger.current()))
    others.push({ scope, affected: scope.deployed && (await mayAffect(s, scope, base, head, group)) });
  if (others.length === 0) return set(own);

  const passed = own.state === "success";
  let { ledger } = await s.ledger.commit({ kind: "group-judged", head, passed });
  // This run may overwrite the gate of one that judged after it, so it goes on until no verdict is new.
  for (let shown: string | undefined; ; ledger = await s.ledger.read()) {
    const holdup = passed ? groupHoldupOf(ledger.groups ?? [], head, others) : undefined;
    const gate = holdup
      ? { state: holdup.state, description: `${LEADS[holdup.state]} ${nameOfScope(holdup.scope)}.` }
      : own;
    if (gate.description === shown) return;
    await set(gate);
    shown = gate.description;
  }
}
