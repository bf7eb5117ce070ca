import type { EventOf } from "../../domain/ledger/events.js";
import { changeIdOf } from "../../domain/ledger/holder.js";
import { rebuiltChange } from "../../domain/ledger/repairs.js";
import type { Command } from "../../domain/rules/commands.js";
import { refused, type Outcome } from "../../domain/rules/outcome.js";
import { plural } from "../../domain/text/markdown.js";
import { prose } from "../../domain/text/prose.js";
import type { RepairPorts, SyncPorts } from "../ports.js";
import { scopeOf } from "../stacks/layouts.js";
import { reconcile } from "../sync/reconcile.js";
import { recordClosed } from "../sync/repair.js";

/** Starts a lost ledger again from the lock records. */
export async function rebuildLedger(s: SyncPorts & RepairPorts, { reason }: Command): Promise<Outcome> {
  const holders: EventOf<"rebuilt">["holders"] = [];
  for (const { holder, serial, stacks, state } of await s.lockStore.list()) {
    const id = changeIdOf(holder);
    if (state === "retired" || !id) continue;
    const pull = "pull" in id ? await s.pulls.get(id.pull) : undefined;
    const baseRef = pull?.baseRef ?? ("branch" in id ? id.branch : s.defaultBranch);
    const base = (await s.workspace.tipOf(baseRef)) ?? s.defaultCommit;
    const { version = 0, head = base, headRef = baseRef } = pull ?? {};
    const known = { version, head, headRef, base, baseRef, scope: scopeOf(s), activeAt: s.now() };
    holders.push({
      holder,
      serial,
      stacks,
      change: rebuiltChange(id, { state: "open", ...known, stacks: [], history: [] }, pull),
    });
  }
  const decision = await s.ledger.commit({ kind: "rebuilt", reason, holders });
  if (decision.kind === "refused") return refused(decision.refusal);

  const rebuilt = Object.keys(decision.ledger.changes);
  await recordClosed(s, rebuilt);
  await reconcile(s);
  const summary = `The ledger is rebuilt with ${plural(rebuilt.length, "holder")}, whose stacks count as dirty. Pull requests that were waiting rejoin the queue with \`planlock plan\`.`;
  return { result: "done", summary, reply: prose(summary) };
}
