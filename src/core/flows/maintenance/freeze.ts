import type { Command } from "../../domain/rules/commands.js";
import { refused, type Outcome } from "../../domain/rules/outcome.js";
import { typed } from "../../domain/text/advice.js";
import { plural } from "../../domain/text/markdown.js";
import { prose } from "../../domain/text/prose.js";
import type { SyncPorts } from "../ports.js";
import { reconcile } from "../sync/reconcile.js";

export async function setFreeze(s: SyncPorts, { name, reason }: Command, given?: number): Promise<Outcome> {
  const decision = await s.ledger.commit(
    name === "freeze" ? { kind: "frozen", reason, given } : { kind: "unfrozen", reason: reason || undefined, given },
  );
  if (decision.kind === "refused") return refused(decision.refusal);
  await reconcile(s);

  const running = Object.values(decision.ledger.locks).filter(({ claim }) => claim).length;
  const caveat =
    running > 0 ? ` Applies already running go on, in ${plural(running, "stack")}: see ${typed("status")}.` : "";
  const summary =
    name === "freeze" ? `All applies are frozen, until ${typed("unfreeze")}.${caveat}` : "The freeze is lifted.";
  return { result: "done", summary, reply: prose(summary) };
}
