import { comment } from "../../domain/advice.js";
import { splitTag } from "../../domain/ledger/scopes.js";
import { otherScopes, ownScope } from "../../domain/ledger/seats.js";
import { nameOfScope } from "../../domain/render/scopes.js";
import type { Command } from "../../domain/rules/commands.js";
import { ignored, refused, refusedFor, type Outcome } from "../../domain/rules/outcome.js";
import { prose } from "../../domain/text/prose.js";
import { quote } from "../../domain/text/quoting.js";
import type { SyncPorts } from "../ports.js";
import { reconcileAll } from "../sync/reconcile.js";
import { endDeadClaims } from "../sync/repair.js";

/** Forgets a scope that no workflow runs any more, so that no gate waits for it. */
export async function retireScope(s: SyncPorts, { selector, reason }: Command): Promise<Outcome> {
  const [tag = ""] = selector.words;
  const ledger = await s.ledger.current();
  const others = otherScopes(ledger);
  if (ownScope(ledger)?.tag === tag && others.length > 0) return ignored("A workflow does not retire itself.");

  const scope = others.find((each) => each.tag === tag);
  if (!scope && !/^[0-9a-f]{8}$/.test(tag))
    return refusedFor({
      cause: `${quote(tag)} is no workflow's id.`,
      remedy: comment("status", { note: "to list them" }),
    });
  await endDeadClaims(s, (_, holder) => splitTag(holder).tag === tag, "in any scope");
  const decision = await s.ledger.commit({ kind: "retired", tag, reason });
  if (decision.kind === "refused") return refused(decision.refusal);

  // Another workflow may have got the comment first, and could not publish this one's pull requests.
  await reconcileAll(s);
  const summary = scope
    ? `No gate waits for ${nameOfScope(scope)} any more.`
    : `No other workflow has the id ${quote(tag)}.`;
  return { result: "done", summary, reply: prose(summary) };
}
