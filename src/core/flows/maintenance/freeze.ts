import { otherScopes } from "../../domain/ledger/seats.js";
import type { Command } from "../../domain/rules/commands.js";
import { refused, type Outcome } from "../../domain/rules/outcome.js";
import { typed } from "../../domain/text/advice.js";
import { plural } from "../../domain/text/markdown.js";
import { prose } from "../../domain/text/prose.js";
import type { SyncPorts } from "../ports.js";
import { reconcile, reconcileWherePossible } from "../sync/reconcile.js";

export async function setFreeze(s: SyncPorts, { name, reason }: Command, given?: number): Promise<Outcome> {
  const decision = await s.ledger.commit(
    name === "freeze" ? { kind: "frozen", reason, given } : { kind: "unfrozen", reason: reason || undefined, given },
  );
  // Another scope's run for the same comment may have come first, and cannot have updated this scope's comments.
  if (otherScopes(decision.ledger).length > 0) await reconcileWherePossible(s);
  else if (decision.kind !== "refused") await reconcile(s);
  if (decision.kind === "refused") return refused(decision.refusal);

  const running = Object.values(decision.ledger.locks).filter(({ claim }) => claim).length;
  const caveat =
    running > 0 ? ` Applies already running go on, in ${plural(running, "stack")}: see ${typed("status")}.` : "";
  const summary =
    name === "freeze" ? `All applies are frozen, until ${typed("unfreeze")}.${caveat}` : "The freeze is lifted.";
  return { result: "done", summary, reply: prose(summary) };
}
