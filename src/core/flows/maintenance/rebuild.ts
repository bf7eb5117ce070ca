import type { ChangeBase } from "../../domain/ledger/change.js";
import type { RebuiltHolder } from "../../domain/ledger/events.js";
import { changeIdOf, type ChangeId } from "../../domain/ledger/holder.js";
import { mayOmitStacks, scopesIn } from "../../domain/ledger/lock-records.js";
import { rebuiltChange } from "../../domain/ledger/repairs.js";
import { placeIn, splitTag } from "../../domain/ledger/scopes.js";
import type { Command } from "../../domain/rules/commands.js";
import { refused, type Outcome } from "../../domain/rules/outcome.js";
import { sandboxOf } from "../../domain/stacks/sandbox.js";
import type { Stack } from "../../domain/stacks/stack.js";
import { typed } from "../../domain/text/advice.js";
import { plural } from "../../domain/text/markdown.js";
import { prose } from "../../domain/text/prose.js";
import type { Ports, RepairPorts, SyncPorts } from "../ports.js";
import { findStacks } from "../stacks/find-stacks.js";
import { scopeOf } from "../stacks/layouts.js";
import { reconcile } from "../sync/reconcile.js";
import { recordClosed } from "../sync/repair.js";

/** Starts a lost ledger again from the lock records. */
export async function rebuildLedger(s: SyncPorts & RepairPorts, { reason }: Command): Promise<Outcome> {
  const holders: RebuiltHolder[] = [];
  const records = (await s.lockStore.list()).filter(({ state }) => state !== "retired");
  for (const { holder, serial, stacks, scope: named } of records) {
    const id = changeIdOf(named ? splitTag(holder).name : holder);
    if (!id) continue;
    const scope = named ? placeIn(named) : scopeOf(s);
    const pull = "pull" in id ? await s.pulls.get(id.pull) : undefined;
    const baseRef = pull?.baseRef ?? ("branch" in id ? id.branch : s.defaultBranch);
    const base = (await s.workspace.tipOf(baseRef)) ?? s.defaultCommit;
    const { version = 0, head = base, headRef = baseRef } = pull ?? {};
    const known = { version, head, headRef, base, baseRef, scope, activeAt: s.now() };
    holders.push({
      holder,
      serial,
      stacks,
      unlisted: mayOmitStacks({ stacks }) ? await possibleStacks(s, id, known) : undefined,
      change: rebuiltChange(id, { state: "open", ...known, stacks: [], history: [] }, pull),
    });
  }
  const decision = await s.ledger.commit({ kind: "rebuilt", reason, holders, scopes: scopesIn(records) });
  if (decision.kind === "refused") return refused(decision.refusal);

  const rebuilt = Object.keys(decision.ledger.lockRecords);
  await recordClosed(s, Object.keys(decision.ledger.changes));
  await reconcile(s);
  const summary = `The ledger is rebuilt with ${plural(rebuilt.length, "holder")}, whose stacks count as dirty. Pull requests that were waiting rejoin the queue with ${typed("plan")}.`;
  return { result: "done", summary, reply: prose(summary) };
}

/** The stacks that a holder may have locked, from git alone. */
async function possibleStacks(
  { workspace, rules, defaultCommit, inputs }: Ports<"defaultCommit" | "inputs" | "rules" | "workspace">,
  id: ChangeId,
  { base, head, baseRef, headRef }: Pick<ChangeBase, "base" | "head" | "baseRef" | "headRef">,
): Promise<RebuiltHolder["unlisted"]> {
  const search = { rules, defaultCommit, inputs, branches: { base: baseRef, head: headRef } };
  const stacksAt = async (commit: string) => {
    const { stacks } = await findStacks(workspace.git, commit, search);
    return id.kind === "sandbox" ? stacks.map((stack) => sandboxOf(stack, id.pull, rules, "up")) : stacks;
  };
  const onBase = await stacksAt(base);
  const onHead = (await workspace.fetchCommits(head)) ? await stacksAt(head) : [];
  const only = (here: Stack[], there: Stack[]) => {
    const digests = new Set(there.map(({ inputs }) => inputs));
    return here.filter(({ inputs }) => !digests.has(inputs));
  };
  const wantsOf = (stacks: Stack[]) => Object.fromEntries(stacks.map(({ lockKey, name }) => [lockKey, name]));
  return { changed: wantsOf([...only(onBase, onHead), ...only(onHead, onBase)]), all: wantsOf([...onBase, ...onHead]) };
}
