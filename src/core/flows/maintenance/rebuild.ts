import { hasIssue, type Change, type ChangeBase } from "../../domain/ledger/change.js";
import type { Rebuilt, RebuiltHolder } from "../../domain/ledger/events.js";
import { changeIdOf, holderOf, type ChangeId, type Holder } from "../../domain/ledger/holder.js";
import { mayOmitStacks, scopesIn, writtenAt, type Holding } from "../../domain/ledger/lock-records.js";
import { blockedStatesIn } from "../../domain/ledger/outside-issues.js";
import { freezesIn } from "../../domain/ledger/pauses.js";
import { rebuiltChange } from "../../domain/ledger/repairs.js";
import { placeIn, splitTag } from "../../domain/ledger/scopes.js";
import type { Command } from "../../domain/rules/commands.js";
import { refused, type Outcome } from "../../domain/rules/outcome.js";
import { sandboxOf } from "../../domain/stacks/sandbox.js";
import type { Stack } from "../../domain/stacks/stack.js";
import { plural } from "../../domain/text/markdown.js";
import { prose } from "../../domain/text/prose.js";
import type { Ports, RepairPorts, SyncPorts } from "../ports.js";
import { findStacks } from "../stacks/find-stacks.js";
import { scopeOf } from "../stacks/layouts.js";
import { pullOrHidden } from "../sync/hidden-pulls.js";
import { reconcile } from "../sync/reconcile.js";
import { recordClosed } from "../sync/repair.js";
import { issueOf, unlessIssuesOff } from "../sync/threads.js";
import { warnOf } from "../sync/warnings.js";
import { failForgottenGroups } from "./forgotten-groups.js";
import { awaitedSignOffs } from "./sign-offs.js";

/** Starts a lost ledger again from the lock records. */
export async function rebuildLedger(s: SyncPorts & RepairPorts, { reason }: Command): Promise<Outcome> {
  const records = (await s.lockStore.list())
    .filter(({ state }) => state !== "retired")
    .toSorted((a, b) => writtenAt(a) - writtenAt(b));
  const holders: RebuiltHolder[] = [];
  for (const record of records) {
    const { holder, serial, stacks, from } = record;
    const found = await changeNamed(s, record);
    const unlisted = found && mayOmitStacks({ stacks }) ? await possibleStacks(s, found.id, found.change) : undefined;
    if (found) holders.push({ holder, serial, stacks, from, unlisted, change: found.change });
  }

  const places = records.findLast(({ queue }) => queue)?.queue ?? [];
  const locked = Object.fromEntries(holders.flatMap(({ stacks }) => Object.entries(stacks)));
  const waiters: Rebuilt["waiters"] = [];
  for (const place of places) {
    const found = await changeNamed(s, place);
    // Nothing says any more what a train or a sandbox was to apply.
    if (found?.id.kind !== "pull-request" && found?.id.kind !== "branch") continue;
    // A waiter that asks for too much keeps its place when its next plan asks for less.
    const wants = place.wants ?? { ...(await possibleStacks(s, found.id, found.change))?.all, ...locked };
    waiters.push({ holder: place.holder, since: place.since, from: place.from, wants, change: found.change });
  }

  const frozen = records.findLast((record) => freezesIn(record).length > 0);
  const decision = await s.ledger.commit({
    ...{ kind: "rebuilt", reason, holders, waiters, scopes: scopesIn([...records, ...places]) },
    freeze: frozen?.freeze,
    freezes: frozen?.freezes,
    unsaved: Object.fromEntries(records.flatMap(({ unsaved = {} }) => Object.entries(unsaved))),
    blocked: (await s.issues.listEverywhere().catch(unlessIssuesOff))?.flatMap(({ open, marker }) =>
      open ? blockedStatesIn(marker) : [],
    ),
    wake: await possiblyInLine(s),
    signOffs: await awaitedSignOffs(s).catch(unlessIssuesOff),
    sequence: Math.max(0, ...records.map(writtenAt)),
  });
  if (decision.kind === "refused") return refused(decision.refusal);

  const { lockRecords, queue, changes } = decision.ledger;
  await recordClosed(s, Object.keys(changes)).catch(warnOf(s));
  // Only a change that is known to have an issue keeps that current, and closes it in the end.
  for (const [holder, change] of Object.entries(changes))
    if (hasIssue(change) && (await issueOf(s, holder))?.open)
      await s.ledger.commit({ kind: "concluded", holder, outstanding: [] });
  await failForgottenGroups(s);
  await reconcile(s);
  const summary = `The ledger is rebuilt with ${plural(Object.keys(lockRecords).length, "holder")}, whose stacks count as dirty, and ${plural(queue.length, "waiter")}.${frozen ? " Applies are still frozen." : ""}`;
  return { result: "done", summary, reply: prose(summary) };
}

/**
 * No record has a train's line, whose comments say that there is nothing to do. A sweep finds only the pull requests that
 * were active lately, so all that have a comment are planned again. In this mode a plan takes no lock.
 */
async function possiblyInLine(s: Ports<"comments" | "pulls" | "rules">): Promise<Holder[]> {
  if (s.rules.mode !== "train") return [];
  const holders: Holder[] = [];
  for (const { number, fork } of await s.pulls.listOpen())
    if (!fork && (await s.comments.showsAnyPlan(number))) holders.push(holderOf(number));
  return holders;
}

/** The change of a holder that a record names. Undefined if the name is no change's. */
async function changeNamed(
  s: Ports<"defaultBranch" | "defaultCommit" | "inputs" | "now" | "pulls" | "workspace">,
  { holder, scope: named }: Pick<Holding, "holder" | "scope">,
): Promise<{ id: ChangeId; change: Change } | undefined> {
  const id = changeIdOf(named ? splitTag(holder).name : holder);
  if (!id) return undefined;
  const scope = named ? placeIn(named) : scopeOf(s);
  const pull = "pull" in id ? await pullOrHidden(s, id.pull) : undefined;
  const baseRef = pull?.baseRef ?? ("branch" in id ? id.branch : s.defaultBranch);
  const base = (await s.workspace.tipOf(baseRef)) ?? s.defaultCommit;
  const { version = 0, head = base, headRef = baseRef } = pull ?? {};
  const known = { version, head, headRef, base, baseRef, scope, activeAt: s.now() };
  return { id, change: rebuiltChange(id, { state: "open", ...known, stacks: [], history: [] }, pull) };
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
