import type { Pull } from "../../domain/ledger/change.js";
import type { EventOf } from "../../domain/ledger/events.js";
import { changeIdOf, holderOf } from "../../domain/ledger/holder.js";
import { renderCommands, statusLines } from "../../domain/render/status.js";
import type { Command } from "../../domain/rules/commands.js";
import { refused, refusedFor, type Outcome } from "../../domain/rules/outcome.js";
import { select } from "../../domain/rules/selection.js";
import { plural, some } from "../../domain/text/markdown.js";
import { prose, quote } from "../../domain/text/prose.js";
import { withHooks } from "../engine/hooks.js";
import { StackSession } from "../engine/stack-session.js";
import { resolvePullRequest, type PullWork } from "../pipeline/resolved.js";
import type { Services } from "../ports.js";
import { splitAtInit } from "../stack-apply/open-plan.js";
import { layoutAt, scopeOf } from "../stacks/discover.js";
import { reconcile } from "../sync/reconcile.js";
import { endDeadClaims, recordClosed } from "../sync/repair.js";

export const help = (): Outcome => ({ result: "done", summary: "The commands are listed.", reply: renderCommands() });

export async function status(s: Services): Promise<Outcome> {
  await reconcile(s);
  const lines = statusLines(await s.books.current());
  return {
    result: "done",
    summary: lines.slice(0, 100).join("\n"),
    reply: some(
      lines.map((line) => `- ${prose(line)}`),
      60_000,
      "line",
      "\n",
    ),
  };
}

export async function setFreeze(s: Services, { name, reason }: Command): Promise<Outcome> {
  const decision = await s.books.commit(
    name === "freeze" ? { kind: "frozen", reason } : { kind: "unfrozen", reason: reason || undefined },
  );
  if (decision.kind === "refused") return refused(decision.refusal);
  await reconcile(s);

  const running = Object.values(decision.ledger.locks).filter(({ claim }) => claim).length;
  const caveat =
    running > 0 ? ` Applies already running go on, in ${plural(running, "stack")}: see \`planlock status\`.` : "";
  const summary =
    name === "freeze" ? `All applies are frozen, until \`planlock unfreeze\`.${caveat}` : "The freeze is lifted.";
  return { result: "done", summary, reply: prose(summary) };
}

/** Starts a lost ledger again from the lock records. */
export async function rebuild(s: Services, { reason }: Command): Promise<Outcome> {
  const holders: EventOf<"rebuilt">["holders"] = [];
  for (const { holder, serial, stacks, state } of await s.lockStore.list()) {
    if (state === "retired") continue;
    const changeId = changeIdOf(holder);
    const found = "pull" in changeId ? await s.pulls.get(changeId.pull) : undefined;
    const baseRef = found?.baseRef ?? ("branch" in changeId ? changeId.branch : s.defaultBranch);
    const base = (await s.workspace.tipOf(baseRef)) ?? s.defaultCommit;
    const { version = 0, author = "", draft = false, head = base, headRef = baseRef } = found ?? {};
    const facts = { version, author, draft, head, headRef, base, baseRef, scope: scopeOf(s), activeAt: s.now() };
    const pull: Pull = { state: "open", ...facts, diff: { digest: "", by: author }, stacks: [], history: [] };
    holders.push({ holder, serial, stacks, pull });
  }
  const decision = await s.books.commit({ kind: "rebuilt", reason, holders });
  if (decision.kind === "refused") return refused(decision.refusal);
  await recordClosed(s, Object.keys(decision.ledger.pulls));
  await reconcile(s);

  const summary = `The ledger is rebuilt with ${plural(Object.keys(decision.ledger.pulls).length, "holder")}, whose stacks count as dirty. Pull requests that were waiting rejoin the queue with \`planlock plan\`.`;
  return { result: "done", summary, reply: prose(summary) };
}

/** Frees the backend's own lock. On an open pull request it uses that tree, which may be the only one with the stack. */
export async function unlockState(
  s: Services,
  request: PullWork | undefined,
  { selector, reason }: Command,
): Promise<Outcome> {
  const [name = "", lock = ""] = selector.words;
  const change = request && (await resolvePullRequest(s, request));
  const branch = s.defaultBranch;
  const deployed = { holder: holderOf(0), head: s.defaultCommit, headRef: branch, baseRef: branch, scope: scopeOf(s) };
  const tree = (change && "tree" in change && change.tree) || {
    commit: s.defaultCommit,
    layout: await layoutAt(s, s.defaultCommit, deployed),
  };

  const chosen = select({ words: [name] }, tree.layout.stacks);
  const stack = tree.layout.stacks.find((stack) => stack.name === chosen[0]);
  if (!stack || chosen.length > 1)
    return refusedFor({ cause: `${quote(name)} names several stacks.`, remedy: "Name one." });

  await endDeadClaims(s, (key) => key === stack.lockKey);
  const decision = await s.books.commit({
    kind: "state-unlocked",
    stack: stack.name,
    key: stack.lockKey,
    lock,
    reason,
  });
  await reconcile(s);
  if (decision.kind === "refused") return refused(decision.refusal);

  const { failure } = await withHooks(s, tree, "apply", async (hooks) => {
    const session = await StackSession.open(s, { stack, tree }, "apply", hooks);
    await session.steps.run(splitAtInit(stack.steps.apply)[0], { init: session.init });
    await session.steps.attempt(async () => (await session.engine()).forceUnlock(lock));
    session.flush("Unlock");
    // No apply took place, so the hooks that follow a successful one must not run.
    return { failure: session.steps.failure, failed: true };
  });
  if (failure)
    return refusedFor({
      cause: `${failure.cause}\n${failure.output.trim()}`,
      remedy: "Check the lock's id against the failed apply's report.",
    });
  const summary = `The backend's lock ${quote(lock)} on ${quote(stack.name)} is freed.`;
  return { result: "done", summary, reply: prose(summary) };
}
